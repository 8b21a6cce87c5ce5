package ai.rondo.internal.portable;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import java.util.List;

/** How one configuration of an operator is written in standard ONNX. */
interface Form {
  /**
   * Adds the nodes, and returns a wire for each of the outputs that the operator can have.
   *
   * @param inputs the node's inputs; an omitted one has no name
   */
  List<Wire> write(GraphBuilder builder, List<Wire> inputs);
}
