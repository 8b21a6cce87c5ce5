package ai.rondo.internal.graph;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.schema.Schemas;
import java.util.HashSet;
import java.util.Set;

/** Makes up value names that clash with none in use. */
public final class Names {
  private final Set<String> used = new HashSet<>();
  private int counter;

  /** Marks a name as used. */
  public void reserve(String name) {
    used.add(name);
  }

  /** Marks every name in a graph and its subgraphs as used. */
  public void reserveAll(Graph graph) {
    used.addAll(Graphs.definitions(graph));
    used.addAll(Graphs.names(graph.outputs()));
    for (Node node : graph.nodes()) {
      used.addAll(node.inputs());
      Graphs.subgraphs(node).forEach(this::reserveAll);
    }
  }

  /** Returns the preferred name if it is free, and otherwise one with a number added. */
  public String fresh(String preferred) {
    String name = preferred;
    while (name.isEmpty() || !used.add(name)) {
      name = preferred + "_" + ++counter;
    }
    return name;
  }

  /** Starts a builder, in a model's opset, that makes up no name which the model's graphs use. */
  public static GraphBuilder builderBeside(Model model) {
    GraphBuilder builder =
        new GraphBuilder(model.graph().name(), model.opsets().getOrDefault("", Schemas.MAX_OPSET));
    Names names = new Names();
    names.reserveAll(model.graph());
    for (String name : names.used) {
      builder.wire(name);
    }
    return builder;
  }
}
