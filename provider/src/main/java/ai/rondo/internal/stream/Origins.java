package ai.rondo.internal.stream;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where the values of a normalized graph come from. */
final class Origins {
  private final Graph graph;
  private final Map<String, Node> producers;
  private final Map<String, ValueInfo> inputs = new HashMap<>();
  private final Set<String> data = new HashSet<>();
  private final Map<String, Integer> ranks = new HashMap<>();

  Origins(Graph graph) {
    this.graph = graph;
    producers = Graphs.producers(graph);
    for (ValueInfo input : graph.inputs()) {
      if (!graph.initializers().containsKey(input.name())) {
        inputs.put(input.name(), input);
        data.add(input.name());
        List<Dimension> shape = declaredShape(input);
        if (shape != null) {
          ranks.put(input.name(), shape.size());
        }
      }
    }
    for (Node node : graph.nodes()) {
      if (!Nodes.readsShapeOnly(node) && !Collections.disjoint(data, Graphs.reads(node))) {
        data.addAll(node.outputs());
      }
      data.remove("");
      ranks.put(node.output(0), rankOf(node));
    }
  }

  /** Returns the declared dimensions of a tensor; null if not even its rank is declared. */
  static @Nullable List<Dimension> declaredShape(ValueInfo value) {
    return value.type() instanceof ValueType.OfTensor tensor ? tensor.shape() : null;
  }

  /** Returns a value's rank, or 0 if it is a scalar or the nodes before it don't tell. */
  int rank(String value) {
    Tensor constant = constant(value);
    return constant != null ? constant.shape().length : ranks.getOrDefault(value, 0);
  }

  private int rankOf(Node node) {
    int first = rank(node.input(0));
    return switch (node.operator()) {
      case "Reshape" -> {
        List<Long> shape = integers(node, "shape", 1);
        yield shape == null ? 0 : shape.size();
      }
      case "Transpose" -> Math.max(first, Nodes.integers(node, "perm").size());
      case "Conv", "ConvTranspose" -> Math.max(first, rank(node.input(1)));
      case "AveragePool",
          "Concat",
          "LayerNormalization",
          "LogSoftmax",
          "MaxPool",
          "Pad",
          "Slice",
          "Softmax" ->
          first;
      default ->
          first > 0
                  && (Description.of(node).rule() == AxisRule.ELEMENTWISE
                      || node.operator().equals("BatchNormalization"))
              ? node.inputs().stream().mapToInt(this::rank).max().orElse(first)
              : 0;
    };
  }

  @Nullable Tensor constant(String value) {
    return graph.initializers().get(value);
  }

  /** Returns the declaration of an input that the caller must feed. */
  @Nullable ValueInfo input(String value) {
    return inputs.get(value);
  }

  /**
   * Returns whether a value depends on the elements of an input, not just on shapes and weights.
   */
  boolean isData(String value) {
    return data.contains(value);
  }

  /**
   * Returns a list that is an attribute in old opsets and an input in new ones; null if computed.
   */
  @Nullable List<Long> integers(Node node, String attribute, int input) {
    if (node.attributes().get(attribute) instanceof Attribute.Ints given) {
      return given.values();
    }
    if (node.input(input).isEmpty()) {
      return List.of();
    }
    // Exporters often make such a list by unsqueezing a scalar.
    Tensor constant =
        constant(origin(node.input(input), Set.of("Cast", "Identity", "Reshape", "Unsqueeze")));
    return constant == null ? null : Arrays.stream(constant.toLongArray()).boxed().toList();
  }

  /** Returns the value whose elements were only picked and moved to make this one. */
  String origin(String value) {
    return origin(
        value,
        Description.all().keySet().stream()
            .filter(op -> Objects.requireNonNull(Description.all().get(op)).rearranges())
            .collect(Collectors.toSet()));
  }

  /** Follows first inputs back through these operators. */
  String origin(String value, Set<String> operators) {
    String name = value;
    for (Node node = producers.get(name);
        node != null && operators.contains(node.operator());
        node = producers.get(name)) {
      name = node.input(0);
    }
    return name;
  }

  /** Returns whether a value is left out or is sure to be all zeros. */
  boolean isZero(String value) {
    if (value.isEmpty()) {
      return true;
    }
    String origin = origin(value);
    Node node = producers.get(origin);
    if (node != null && node.operator().equals("ConstantOfShape")) {
      return !(node.attributes().get("value") instanceof Attribute.Constant fill)
          || isZero(fill.value());
    }
    Tensor constant = constant(origin);
    return constant != null && isZero(constant);
  }

  private static boolean isZero(Tensor tensor) {
    return Arrays.stream(tensor.toDoubleArray()).allMatch(element -> element == 0);
  }

  /** Returns the element type of a floating-point value, if following first inputs reveals it. */
  Optional<ElementType> floatType(String value) {
    String name = value;
    Node node = producers.get(name);
    for (;
        node != null && !node.operator().equals("Cast") && !node.input(0).isEmpty();
        node = producers.get(name)) {
      name = node.input(node.operator().equals("CastLike") ? 1 : 0);
    }
    Tensor constant = constant(name);
    ValueInfo input = input(name);
    Optional<ElementType> type = Optional.empty();
    if (node != null) {
      type = ElementType.fromOnnxCode(Nodes.integer(node, "to", 0));
    } else if (constant != null) {
      type = Optional.of(constant.type());
    } else if (input != null && input.type() instanceof ValueType.OfTensor tensor) {
      type = Optional.of(tensor.elementType());
    }
    return type.filter(ElementType::isFloatingPoint);
  }
}
