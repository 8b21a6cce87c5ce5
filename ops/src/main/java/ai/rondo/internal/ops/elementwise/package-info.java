/** Element-wise arithmetic, comparisons and activations. */
@NullMarked
package ai.rondo.internal.ops.elementwise;

import org.jspecify.annotations.NullMarked;
