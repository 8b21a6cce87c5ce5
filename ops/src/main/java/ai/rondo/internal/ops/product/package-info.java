/** Operators that are matrix products. */
@NullMarked
package ai.rondo.internal.ops.product;

import org.jspecify.annotations.NullMarked;
