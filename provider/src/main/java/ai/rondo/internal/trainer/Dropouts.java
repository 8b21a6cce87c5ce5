package ai.rondo.internal.trainer;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Functions;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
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
  public static Graph off(Graph graph, Set<String> keep) {
    return graph.withNodes(off(graph.nodes(), keep));
  }

  private static List<Node> off(List<Node> nodes, Set<String> keep) {
    return nodes.stream()
        .map(
            node ->
                isDropout(node) && node.inputs().size() > 2 && !keep.contains(node.input(2))
                    ? node.withInputs(node.inputs().subList(0, node.input(1).isEmpty() ? 1 : 2))
                    : Graphs.mapSubgraphs(node, subgraph -> off(subgraph, keep)))
        .toList();
  }

  private static boolean isDropout(Node node) {
    return node.operator().equals("Dropout");
  }

  /** Makes each node of a normalized graph draw its own mask from a seed, an int64 value. */
  public static Graph on(Graph graph, String seed, GraphBuilder names) {
    return on(graph, seed, names, new AtomicLong());
  }

  private static Graph on(Graph graph, String seed, GraphBuilder names, AtomicLong streams) {
    List<Node> nodes = new ArrayList<>();
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    for (Node node : graph.nodes()) {
      Iteration loop = Iteration.of(node, names.opset()).orElse(null);
      if (loop != null && Graphs.anyNode(loop.body().nodes(), Dropouts::isDropout)) {
        // The loop carries the seed and advances it, so that each iteration has its own mask.
        String own = names.freshName(seed);
        String stride = names.freshName("seed_stride");
        long distance = new SplittableRandom(streams.getAndIncrement()).nextLong();
        initializers.put(stride, Tensor.of(new long[] {distance}));
        Node next = Node.of("Add", List.of(own, stride), List.of(names.freshName(seed)));
        nodes.add(
            loop.withBody(on(loop.body(), own, names, streams)).carrying(seed, next, "").node());
        continue;
      }
      if (!isDropout(node)) {
        nodes.add(Graphs.mapSubgraphs(node, subgraph -> on(subgraph, seed, names, streams)));
        continue;
      }
      String ratio = node.input(1);
      if (node.attributes().get("ratio") instanceof Attribute.Real given) {
        ratio = names.freshName("ratio");
        initializers.put(ratio, Tensor.of(new float[] {given.value()}));
      }
      nodes.add(
          Node.of(Domains.own("SeededDropout"), List.of(node.input(0), ratio, seed), node.outputs())
              .withName(node.name())
              .withAttribute("stream", Attribute.of(streams.getAndIncrement())));
    }
    return graph.withNodes(nodes).withInitializers(initializers);
  }
}
