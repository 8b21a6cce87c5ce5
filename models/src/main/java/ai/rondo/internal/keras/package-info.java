/** Reads a saved Keras model, and writes its layers as ONNX nodes. */
@NullMarked
package ai.rondo.internal.keras;

import org.jspecify.annotations.NullMarked;
