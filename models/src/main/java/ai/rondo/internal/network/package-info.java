/** The parameters of layers, in ONNX's order, and the nodes that stacked layers become. */
@NullMarked
package ai.rondo.internal.network;

import org.jspecify.annotations.NullMarked;
