/** Reductions, ranking and running sums along axes. */
@NullMarked
package ai.rondo.internal.ops.reduce;

import org.jspecify.annotations.NullMarked;
