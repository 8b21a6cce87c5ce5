/** Counts what a model holds and what it costs. */
@NullMarked
package ai.rondo.internal.inspect;

import org.jspecify.annotations.NullMarked;
