/** Arithmetic on plain arrays, with a scalar and a vector implementation behind each interface. */
@NullMarked
package ai.rondo.internal.kernel;

import org.jspecify.annotations.NullMarked;
