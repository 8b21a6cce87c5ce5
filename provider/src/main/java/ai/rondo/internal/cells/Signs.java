package ai.rondo.internal.cells;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.autodiff.GradientNodes;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a glance at a model's main graph shows, so that one without loops or unrolled cells opens
 * with no analysis. It uses no lambdas, which are slow to start in a fresh JVM.
 */
final class Signs {
  /** Whether a loop may step along a sequence. */
  final boolean loops;

  /** Whether two matrix products may have the same weights, as the steps of a cell do. */
  final boolean sharedWeights;

  Signs(Model model) {
    Graph graph = model.graph();
    Map<String, String> origins = new HashMap<>();
    Set<String> weights = new HashSet<>();
    List<Tensor> constants = new ArrayList<>();
    boolean loop = false;
    boolean shared = false;
    boolean backwardPass = false;
    for (Node node : graph.nodes()) {
      switch (node.operator()) {
        case "Scan" -> loop = true;
        // A count that the caller feeds need not be the length of anything.
        case "Loop" -> loop |= !Graphs.names(graph.inputs()).contains(node.input(0));
        case "Cast", "Identity", "Slice", "Transpose" ->
            origins.put(node.output(0), origins.getOrDefault(node.input(0), node.input(0)));
        case "Gemm", "MatMul" -> {
          String origin = origins.getOrDefault(node.input(1), node.input(1));
          Tensor constant = graph.initializers().get(origin);
          shared = shared || !weights.add(origin) || constants.contains(constant);
          if (constant != null) {
            constants.add(constant);
          }
        }
        default -> backwardPass |= belongsToBackwardPass(node);
      }
    }
    // A backward pass reads the gates of every step, so nothing could be dropped.
    loops = loop && !backwardPass;
    sharedWeights = shared && !backwardPass;
  }

  /**
   * An expanded Gradient node starts with a FillLike. The import of its domain is no sign, since
   * onnxruntime lists every domain that it knows.
   */
  private static boolean belongsToBackwardPass(Node node) {
    return node.domain().equals(GradientNodes.DOMAIN)
        || (node.domain().equals(Domains.RONDO)
            && (node.opType().equals("FillLike")
                || Description.of(node).rule() == AxisRule.OPAQUE));
  }
}
