/** The ONNX wire format. */
@NullMarked
package ai.rondo.internal.onnx;

import org.jspecify.annotations.NullMarked;
