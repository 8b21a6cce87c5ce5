/**
 * The small operators of domain {@code ai.rondo} that gradient rules emit where standard nodes
 * would need static shapes, a newer opset or much more work.
 */
@NullMarked
package ai.rondo.internal.ops.backward;

import org.jspecify.annotations.NullMarked;
