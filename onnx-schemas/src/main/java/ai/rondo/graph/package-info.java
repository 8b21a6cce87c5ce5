/** What an ONNX file holds, as immutable values, and a fluent builder for them. */
@NullMarked
package ai.rondo.graph;

import org.jspecify.annotations.NullMarked;
