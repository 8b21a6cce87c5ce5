/** Rondo as an execution provider inside onnxruntime. */
@NullMarked
package ai.rondo.onnxruntime;

import org.jspecify.annotations.NullMarked;
