package ai.rondo.internal.rewrite;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds weight normalisation as PyTorch exports it, and makes it one node. TorchScript writes (v /
 * ‖v‖) · g and Dynamo writes v · (g / ‖v‖), where ‖v‖ is a ReduceL2, perhaps of an Abs.
 */
public final class WeightNormFusion {
  private static final Node NONE = Node.of("", List.of(), List.of());

  private final Scope scope;
  private final Map<String, Node> producers = new HashMap<>();

  /** Values that a fused node no longer reads, each before those that it was made from. */
  private final List<String> bypassed = new ArrayList<>();

  private WeightNormFusion(Graph graph, Scope scope) {
    this.scope = scope;
    graph.nodes().forEach(node -> node.outputs().forEach(output -> producers.put(output, node)));
    producers.remove("");
  }

  /** Returns the model with the pattern fused at every depth. It has no portable functions yet. */
  public static Model fuse(Model model) {
    return Scope.mapGraphs(
        model,
        (graph, scope) -> {
          WeightNormFusion fusion = new WeightNormFusion(graph, scope);
          return fusion.withoutLeftovers(
              graph.withNodes(graph.nodes().stream().map(fusion::fuse).toList()));
        });
  }

  private Node fuse(Node product) {
    for (int side = 0; side < 2 && product.operator().equals("Mul"); side++) {
      Node quotient = producer(product.input(side), "Div");
      Node norm = producer(quotient.input(1), "ReduceL2");
      Node abs = producer(norm.input(0), "Abs");
      List<String> factors = List.of(quotient.input(0), product.input(1 - side));
      String v = factors.contains(norm.input(0)) ? norm.input(0) : abs.input(0);
      if (v.isEmpty() || !factors.contains(v)) {
        continue;
      }
      String g = factors.get(1 - factors.indexOf(v));
      OptionalInt axis = axis(norm, v, g);
      if (axis.isPresent()) {
        bypassed.addAll(List.of(quotient.output(0), norm.output(0), abs.output(0), norm.input(1)));
        return new Node(
            product.name(),
            "ai.rondo",
            "WeightNorm",
            "",
            List.of(v, g),
            product.outputs(),
            Map.of("axis", Attribute.of(axis.getAsInt())),
            product.extras());
      }
    }
    return product;
  }

  private Node producer(String value, String operator) {
    Node node = producers.getOrDefault(value, NONE);
    return node.operator().equals(operator) ? node : NONE;
  }

  /** Returns WeightNorm's axis, if the shapes prove that it computes the same. */
  private OptionalInt axis(Node norm, String v, String g) {
    List<Dimension> shape = scope.shape(v).orElse(List.of());
    Optional<List<Dimension>> gains = scope.shape(g);
    Optional<List<Long>> axes = axes(norm);
    int rank = shape.size();
    if (rank == 0
        || gains.isEmpty()
        || axes.isEmpty()
        || axes.get().stream().anyMatch(axis -> axis < -rank || axis >= rank)
        || scope.elementType(v).filter(ElementType::isFloatingPoint).isEmpty()) {
      return OptionalInt.empty();
    }
    int[] kept =
        IntStream.range(0, rank)
            .filter(
                axis ->
                    !axes.get().isEmpty()
                        && !axes.get().contains((long) axis)
                        && !axes.get().contains((long) axis - rank))
            .toArray();
    if (kept.length == 0 && gains.get().isEmpty()) {
      return OptionalInt.of(0);
    }
    if (kept.length != 1
        || !shape.get(kept[0]).isFixed()
        || Attribute.of(0).equals(norm.attributes().get("keepdims"))) {
      return OptionalInt.empty();
    }
    List<Dimension> expected = new ArrayList<>(Collections.nCopies(rank, Dimension.of(1)));
    expected.set(kept[0], shape.get(kept[0]));
    boolean broadcasts =
        gains.get().equals(expected)
            || (kept[0] == rank - 1 && gains.get().equals(expected.subList(rank - 1, rank)));
    return broadcasts ? OptionalInt.of(kept[0]) : OptionalInt.empty();
  }

  /** Returns the reduced axes if they are known; an empty list means all of them. */
  private Optional<List<Long>> axes(Node norm) {
    Optional<List<Long>> axes = Optional.of(List.of());
    if (norm.attributes().get("axes") instanceof Attribute.Ints given) {
      axes = Optional.of(given.values());
    } else if (!norm.input(1).isEmpty()) {
      axes =
          scope
              .constant(norm.input(1))
              .map(given -> Arrays.stream(given.toLongArray()).boxed().toList());
    }
    return axes.filter(
        list ->
            !list.isEmpty()
                || !Attribute.of(1).equals(norm.attributes().get("noop_with_empty_axes")));
  }

  /** Drops what only the pattern needed, and leaves the rest of the graph as it was. */
  private Graph withoutLeftovers(Graph graph) {
    Map<String, Integer> readers = new HashMap<>();
    graph
        .nodes()
        .forEach(node -> Graphs.reads(node).forEach(name -> readers.merge(name, 1, Integer::sum)));
    graph.outputs().forEach(output -> readers.merge(output.name(), 1, Integer::sum));
    Set<String> dropped = new HashSet<>();
    for (String name : bypassed) {
      if (!name.isEmpty() && readers.getOrDefault(name, 0) == 0 && dropped.add(name)) {
        producers
            .getOrDefault(name, NONE)
            .inputs()
            .forEach(input -> readers.merge(input, -1, Integer::sum));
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
