/** Operators that make, rearrange or pick elements. */
@NullMarked
package ai.rondo.internal.ops.shape;

import org.jspecify.annotations.NullMarked;
