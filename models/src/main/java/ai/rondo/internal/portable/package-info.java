/** Standard ONNX that computes what Rondo's own operators and batch-first recurrent nodes do. */
@NullMarked
package ai.rondo.internal.portable;

import org.jspecify.annotations.NullMarked;
