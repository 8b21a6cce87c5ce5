/** Where elements lie in arrays: edits to shapes and strides, and copies that follow them. */
@NullMarked
package ai.rondo.internal.ops.layout;

import org.jspecify.annotations.NullMarked;
