package ai.rondo.internal.plugin;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Finds the graphs whose layers pass bytes to each other, which onnxruntime runs quicker. */
final class ByteLayers {
  /** The operators of static quantisation, and the integer convolution. */
  private static final Predicate<String> PASSES_BYTES =
      Pattern.compile("QuantizeLinear|QLinear.*|QGemm|ConvInteger").asMatchPredicate();

  /** From so many weights on, onnxruntime's kernels for those outweigh its cost for each node. */
  private static final int MANY_BYTES = 8192;

  private ByteLayers() {}

  /** Returns whether the graph passes bytes between layers, and is not one of the smallest. */
  static boolean abound(HostGraph graph) {
    List<Node> nodes = HostNode.withNested(graph.nodes);
    if (nodes.stream().map(Node::opType).noneMatch(PASSES_BYTES)) {
      return false;
    }
    Set<String> read = new HashSet<>();
    for (Node node : nodes) {
      if (PASSES_BYTES.test(node.opType()) || node.opType().equals("DequantizeLinear")) {
        read.addAll(node.inputs());
      }
    }
    long weights = 0;
    for (HostValue value : Group.of(graph.nodes, graph).inputs()) {
      if (value.constant() && value.canCross() && read.contains(value.name())) {
        HostTensor weight = value.initializer();
        weights += bytes(weight.type(), weight.shape());
      }
    }
    for (Graph body : nodes.stream().flatMap(node -> Graphs.subgraphs(node).stream()).toList()) {
      for (Map.Entry<String, Tensor> weight : body.initializers().entrySet()) {
        if (read.contains(weight.getKey())) {
          weights += bytes(weight.getValue().type(), weight.getValue().shape());
        }
      }
    }
    return weights >= MANY_BYTES;
  }

  private static long bytes(ElementType type, int[] shape) {
    return Storage.of(type) == Storage.BYTES ? Shapes.size(shape) : 0;
  }
}
