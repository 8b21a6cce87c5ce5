package ai.rondo.internal.trainer;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Functions;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Turns a model's Dropout nodes on or off, at every depth. */
public final class Dropouts {
  private Dropouts() {}

  /** Removes each {@code training_mode} input but those that the model's caller must feed. */
  public static Model off(Model model) {
    Set<String> fed = Set.copyOf(Graphs.names(Inputs.required(model.graph())));
    return Functions.mapBodies(model, nodes -> off(nodes, Set.of()))
        .withGraph(off(model.graph(), fed));
  }

  /** Removes each {@code training_mode} input, unless it is one of the names to keep. */
  static Graph off(Graph graph, Set<String> keep) {
    return graph.withNodes(off(graph.nodes(), keep));
  }

  private static List<Node> off(List<Node> nodes, Set<String> keep) {
    return nodes.stream()
        .map(
            node ->
                node.operator().equals("Dropout")
                        && node.inputs().size() > 2
                        && !keep.contains(node.input(2))
                    ? node.withInputs(node.inputs().subList(0, node.input(1).isEmpty() ? 1 : 2))
                    : Graphs.mapSubgraphs(node, subgraph -> off(subgraph, keep)))
        .toList();
  }

  /** Makes each node of a normalized graph draw its own mask from a seed, an int64 value. */
  static Graph on(Graph graph, String seed, Names names) {
    return on(graph, seed, names, new AtomicLong());
  }

  private static Graph on(Graph graph, String seed, Names names, AtomicLong streams) {
    List<Node> nodes = new ArrayList<>();
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    for (Node node : graph.nodes()) {
      if (!node.operator().equals("Dropout")) {
        nodes.add(Graphs.mapSubgraphs(node, subgraph -> on(subgraph, seed, names, streams)));
        continue;
      }
      String ratio = node.input(1);
      if (node.attributes().get("ratio") instanceof Attribute.Real given) {
        ratio = names.fresh("ratio");
        initializers.put(ratio, Tensor.of(new float[] {given.value()}));
      }
      nodes.add(
          Node.of("ai.rondo::SeededDropout", List.of(node.input(0), ratio, seed), node.outputs())
              .withName(node.name())
              .withAttribute("stream", Attribute.of(streams.getAndIncrement())));
    }
    return graph.withNodes(nodes).withInitializers(initializers);
  }
}
