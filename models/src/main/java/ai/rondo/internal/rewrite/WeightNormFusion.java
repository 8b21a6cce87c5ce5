package ai.rondo.internal.rewrite;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds weight normalisation as PyTorch exports it, and makes it one node. TorchScript writes (v /
 * ‖v‖) · g and Dynamo writes v · (g / ‖v‖).
 */
public final class WeightNormFusion {
  private final Scope scope;
  private final NormPatterns patterns;

  /** Values that may have lost their last reader. */
  private final Deque<String> bypassed = new ArrayDeque<>();

  private WeightNormFusion(Graph graph, Scope scope) {
    this.scope = scope;
    this.patterns = new NormPatterns(graph, scope);
  }

  /** Returns the model with the pattern fused at every depth. It has no portable functions yet. */
  public static Model fuse(Model model) {
    return Scope.mapGraphs(
        model,
        (graph, scope) -> {
          WeightNormFusion fusion = new WeightNormFusion(graph, scope);
          return fusion.withoutLeftovers(
              graph.withNodes(graph.nodes().stream().map(fusion::fused).toList()));
        });
  }

  private Node fused(Node product) {
    for (int side = 0; side < 2 && product.operator().equals("Mul"); side++) {
      Node quotient = patterns.producer(product.input(side), "Div");
      String numerator = quotient.input(0);
      String factor = product.input(1 - side);
      for (List<String> operands :
          List.of(List.of(numerator, factor), List.of(factor, numerator))) {
        Optional<Integer> axis = axis(quotient.input(1), operands.get(0), operands.get(1));
        if (axis.isPresent()) {
          bypassed.add(product.input(side));
          return new Node(
              product.name(),
              "ai.rondo",
              "WeightNorm",
              "",
              operands,
              product.outputs(),
              Map.of("axis", Attribute.of(Math.max(axis.get(), 0))),
              product.extras());
        }
      }
    }
    return product;
  }

  /** Returns the axis of the gains, if the shapes prove that WeightNorm computes the same. */
  private Optional<Integer> axis(String norm, String v, String g) {
    List<Dimension> shape = scope.shape(v).orElse(List.of());
    if (shape.isEmpty() || scope.elementType(v).filter(ElementType::isFloatingPoint).isEmpty()) {
      return Optional.empty();
    }
    return patterns
        .axisOf(norm, v, shape)
        .filter(axis -> scope.shape(g).filter(gains -> fits(gains, shape, axis)).isPresent());
  }

  private static boolean fits(List<Dimension> gains, List<Dimension> shape, int axis) {
    if (axis == NormPatterns.WHOLE) {
      return gains.isEmpty();
    }
    Dimension size = shape.get(axis);
    List<Dimension> fullRank = new ArrayList<>(Collections.nCopies(shape.size(), Dimension.of(1)));
    fullRank.set(axis, size);
    return size.isFixed()
        && (gains.equals(fullRank) || (axis == shape.size() - 1 && gains.equals(List.of(size))));
  }

  /** Drops what only the pattern needed, and leaves the rest of the graph as it was. */
  private Graph withoutLeftovers(Graph graph) {
    Map<String, Integer> readers = Graphs.readCounts(graph);
    graph.inputs().forEach(port -> readers.merge(port.name(), 1, Integer::sum));
    Set<String> dropped = new HashSet<>();
    while (!bypassed.isEmpty()) {
      String name = bypassed.remove();
      Node producer = patterns.producer(name);
      if (readers.getOrDefault(name, 0) == 0
          && producer.outputs().size() <= 1
          && dropped.add(name)) {
        for (String input : Graphs.reads(producer)) {
          readers.merge(input, -1, Integer::sum);
          bypassed.add(input);
        }
      }
    }
    Map<String, Tensor> initializers = new LinkedHashMap<>(graph.initializers());
    initializers.keySet().removeAll(dropped);
    return graph
        .withInitializers(initializers)
        .withNodes(
            graph.nodes().stream().filter(node -> !dropped.contains(node.output(0))).toList());
  }
}
