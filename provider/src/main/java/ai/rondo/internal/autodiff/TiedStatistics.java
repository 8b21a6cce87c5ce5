package ai.rondo.internal.autodiff;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.ConstantNodes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the running means and variances that only look like weights. PyTorch's exporter stores
 * equal tensors once, so a BatchNormalization's variance of ones may be an Identity of its scale of
 * ones. A statistic must neither pass a gradient to that weight nor move with it.
 */
public final class TiedStatistics {
  private TiedStatistics() {}

  /**
   * Returns the statistics of the main graph that are copies of initializers, with their values.
   */
  static Map<String, Tensor> in(Graph graph) {
    Set<String> statistics = new HashSet<>();
    for (Node node : graph.nodes()) {
      if (node.operator().equals("BatchNormalization")) {
        statistics.addAll(List.of(node.input(3), node.input(4)));
      }
    }
    Map<String, Tensor> tied = new LinkedHashMap<>();
    for (Node node : graph.nodes()) {
      Tensor source = graph.initializers().get(node.input(0));
      if (node.operator().equals("Identity")
          && source != null
          && statistics.contains(node.output(0))) {
        tied.put(node.output(0), source);
      }
    }
    return tied;
  }

  /** Makes each such statistic a constant of its own. */
  public static Graph untie(Graph graph) {
    Map<String, Tensor> tied = in(graph);
    List<Node> nodes = new ArrayList<>();
    for (Node node : graph.nodes()) {
      Tensor value = tied.get(node.output(0));
      nodes.add(
          value == null ? node : ConstantNodes.of(node.output(0), value).withName(node.name()));
    }
    return graph.withNodes(nodes);
  }
}
