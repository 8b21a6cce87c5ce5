package ai.rondo.internal.fuse;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who makes and who reads each value of one graph, for matching patterns backwards from their end.
 */
final class Neighbours {
  private final Map<String, Node> producers = new HashMap<>();
  private final Map<String, Integer> readCounts;
  private final Map<String, Tensor> constants;
  private final Map<String, Tensor> initializers;
  private final Names names;

  /**
   * @param constants every constant seen so far, of outer graphs too; this graph's are added
   */
  Neighbours(Graph graph, Map<String, Tensor> constants, Names names) {
    this.constants = constants;
    this.initializers = new LinkedHashMap<>(graph.initializers());
    this.names = names;
    constants.putAll(initializers);
    for (ValueInfo input : graph.inputs()) {
      constants.remove(input.name());
    }
    readCounts = Graphs.readCounts(graph);
  }

  /** Notes a node, once it has had its turn to be fused. */
  void add(Node node) {
    producers.put(node.output(0), node);
  }

  int reads(String name) {
    return readCounts.getOrDefault(name, 0);
  }

  /** Returns the node whose first output this is, if it is of that operator. */
  @Nullable Node producer(String name, String operator) {
    Node node = name.isEmpty() ? null : producers.get(name);
    return node != null && node.operator().equals(operator) ? node : null;
  }

  /**
   * Returns the producer of a value that is read only once, so that fusing it away saves its work.
   */
  @Nullable Node soleProducer(String name, String operator) {
    return reads(name) == 1 ? producer(name, operator) : null;
  }

  /**
   * Returns a float constant. Other types aren't fused, so that each node rounds as it is written.
   */
  @Nullable Tensor floats(String name) {
    Tensor constant = constants.get(name);
    return constant != null && constant.type() == ElementType.FLOAT ? constant : null;
  }

  /** Returns the value of a float constant with one element and at most this rank, or else NaN. */
  float scalar(String name, int maxRank) {
    Tensor constant = floats(name);
    return constant != null && constant.size() == 1 && constant.shape().length <= maxRank
        ? constant.toFloatArray()[0]
        : Float.NaN;
  }

  @Nullable Tensor constant(String name) {
    return constants.get(name);
  }

  /** Adds an initializer and returns its name. */
  String addConstant(String preferredName, Tensor value) {
    String name = names.fresh(preferredName);
    constants.put(name, value);
    initializers.put(name, value);
    return name;
  }

  Map<String, Tensor> initializers() {
    return initializers;
  }
}
