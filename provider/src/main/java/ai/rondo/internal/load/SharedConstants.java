package ai.rondo.internal.load;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.Tensor;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the constants that folding and fusing make once per session. A later plan that makes an
 * equal constant gets the first one in its place, and with it that one's packed form.
 */
final class SharedConstants {
  /** Smaller constants cost less to hold twice than to look up. */
  private static final int SMALLEST = 256;

  private final Set<Tensor> known = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Map<Tensor, Tensor> made = new HashMap<>();
  private final Graph source;
  private @Nullable Graph first;

  SharedConstants(Graph source) {
    this.source = source;
  }

  /**
   * Returns the graph with shared constants. The first is only noted, so opening hashes nothing.
   */
  synchronized Graph share(Graph graph) {
    if (first == null) {
      first = graph;
      return graph;
    }
    if (known.isEmpty()) {
      noteWeights(source);
      replaceIn(first);
    }
    return replaceIn(graph);
  }

  private void noteWeights(Graph graph) {
    known.addAll(graph.initializers().values());
    graph.nodes().forEach(node -> Graphs.subgraphs(node).forEach(this::noteWeights));
  }

  private Graph replaceIn(Graph graph) {
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    initializers.replaceAll(
        (name, value) ->
            value.size() < SMALLEST || known.contains(value) ? value : firstEqualTo(value));
    List<Node> nodes =
        graph.nodes().stream().map(node -> Graphs.mapSubgraphs(node, this::replaceIn)).toList();
    return graph.withInitializers(initializers).withNodes(nodes);
  }

  private Tensor firstEqualTo(Tensor value) {
    Tensor shared = made.computeIfAbsent(value, Function.identity());
    known.add(shared);
    return shared;
  }
}
