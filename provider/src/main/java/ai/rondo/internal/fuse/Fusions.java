package ai.rondo.internal.fuse;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies every fusion to a folded graph, subgraphs included. A fusion replaces the last node of
 * its pattern; the rest, which nothing else reads, is pruned. A value that the caller asked for is
 * read by the graph's outputs, so it is never fused away.
 */
public final class Fusions {
  private final Map<String, Tensor> constants = new HashMap<>();
  private final Names names = new Names();

  private Fusions() {}

  /**
   * Returns the fused graph. It may use standard operators that are newer than the model's opset.
   */
  public static Graph apply(Graph graph) {
    Fusions fusions = new Fusions();
    fusions.names.reserveAll(graph);
    return Graphs.prune(fusions.fuse(graph));
  }

  private Graph fuse(Graph graph) {
    Neighbours neighbours = new Neighbours(graph, constants, names);
    List<Node> nodes = new ArrayList<>();
    for (Node node : graph.nodes()) {
      Node fused = fuse(node, neighbours);
      Node result = fused != null ? fused : Graphs.mapSubgraphs(node, this::fuse);
      neighbours.add(result);
      nodes.add(result);
    }
    return graph.withNodes(nodes).withInitializers(neighbours.initializers());
  }

  private static @Nullable Node fuse(Node node, Neighbours neighbours) {
    return switch (node.operator()) {
      case "BatchNormalization" -> ConvolutionFusion.withBatchNormalization(node, neighbours);
      case "Div" -> {
        Node hardSwish = HardSwishFusion.fuse(node, neighbours);
        yield hardSwish != null ? hardSwish : LayerNormFusion.standardization(node, neighbours);
      }
      case "Mul" -> LayerNormFusion.withScale(node, neighbours);
      case "Add" -> LayerNormFusion.withShift(node, neighbours);
      default -> null;
    };
  }
}
