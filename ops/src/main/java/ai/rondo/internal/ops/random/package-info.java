/** The operators that draw random numbers, and their generator. */
@NullMarked
package ai.rondo.internal.ops.random;

import org.jspecify.annotations.NullMarked;
