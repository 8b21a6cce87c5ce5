/**
 * The operators of the domain {@code ai.onnx.ml} that prepare a network's inputs and name its
 * outputs.
 */
@NullMarked
package ai.rondo.internal.ops.ml;

import org.jspecify.annotations.NullMarked;
