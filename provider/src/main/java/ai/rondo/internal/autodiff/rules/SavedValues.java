package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gets values out of the subgraph that computes them, for a backward pass that lies elsewhere. */
final class SavedValues {
  private SavedValues() {}

  /**
   * Cuts a backward subgraph loose from its forward one.
   *
   * @param saved gains each forward value that it needs, with the name that it reads it under
   */
  static Graph reading(
      Graph backward, Graph forward, Map<String, String> saved, GraphBuilder names) {
    Set<String> local = Graphs.definitions(forward);
    Map<String, String> renamed = new HashMap<>();
    Map<String, Tensor> initializers = new LinkedHashMap<>(backward.initializers());
    for (String value : Graphs.captures(backward)) {
      if (local.contains(value)) {
        String name = names.freshName(value);
        renamed.put(value, name);
        Tensor constant = forward.initializers().get(value);
        if (constant != null) {
          initializers.put(name, constant);
        } else {
          saved.put(value, name);
        }
      }
    }
    return Renaming.of(backward, renamed).withInitializers(initializers);
  }

  /** Returns a branch with further outputs: these values, and an empty tensor for each "". */
  static Graph returning(Graph branch, List<String> values, GraphBuilder names) {
    List<ValueInfo> outputs = new ArrayList<>(branch.outputs());
    List<Node> nodes = new ArrayList<>(branch.nodes());
    for (String value : values) {
      String name = names.freshName("saved");
      nodes.add(
          value.isEmpty()
              ? ConstantNodes.of(name, Tensor.zeros(ElementType.FLOAT, 0))
              : Node.of("Identity", List.of(value), List.of(name)));
      outputs.add(ValueInfo.undeclared(name));
    }
    return branch.withNodes(nodes).withOutputs(outputs);
  }
}
