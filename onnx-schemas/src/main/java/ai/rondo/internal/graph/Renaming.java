package ai.rondo.internal.graph;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renames values, at every depth, in graphs whose names are unique across scopes. */
public final class Renaming {
  private Renaming() {}

  public static Graph of(Graph graph, Map<String, String> names) {
    Map<String, Tensor> initializers = new LinkedHashMap<>();
    graph
        .initializers()
        .forEach((name, value) -> initializers.put(names.getOrDefault(name, name), value));
    return graph
        .withInputs(declarations(graph.inputs(), names))
        .withOutputs(declarations(graph.outputs(), names))
        .withInitializers(initializers)
        .withNodes(graph.nodes().stream().map(node -> of(node, names)).toList());
  }

  public static Node of(Node node, Map<String, String> names) {
    return Graphs.mapSubgraphs(node, subgraph -> of(subgraph, names))
        .withInputs(of(node.inputs(), names))
        .withOutputs(of(node.outputs(), names));
  }

  public static List<String> of(List<String> values, Map<String, String> names) {
    return values.stream().map(value -> names.getOrDefault(value, value)).toList();
  }

  private static List<ValueInfo> declarations(List<ValueInfo> values, Map<String, String> names) {
    return values.stream()
        .map(value -> ValueInfo.of(names.getOrDefault(value.name(), value.name()), value.type()))
        .toList();
  }
}
