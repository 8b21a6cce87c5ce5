/** Writes the layers of a saved Keras model as ONNX nodes. {@code Rules} is the table of layers. */
@NullMarked
package ai.rondo.internal.keras;

import org.jspecify.annotations.NullMarked;
