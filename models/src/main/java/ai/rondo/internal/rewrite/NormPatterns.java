package ai.rondo.internal.rewrite;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Recognises the ways in which PyTorch's exporters spell the norm of a weight. */
final class NormPatterns {
  /** In place of an axis: the norm of the whole tensor. */
  static final int WHOLE = -1;

  private static final Node NONE = Node.of("", List.of(), List.of());

  private final Scope scope;
  private final Map<String, Node> producers;

  NormPatterns(Graph graph, Scope scope) {
    this.scope = scope;
    this.producers = Graphs.producers(graph);
  }

  /** Returns the node that makes a value, or one with no operator, inputs or outputs. */
  Node producer(String value) {
    return producers.getOrDefault(value, NONE);
  }

  /** As {@link #producer(String)}, for one operator only. */
  Node producer(String value, String operator) {
    return producer(value).operator().equals(operator) ? producer(value) : NONE;
  }

  /**
   * Returns the one axis that a norm of v leaves out, or {@link #WHOLE}, if {@code value} is such a
   * norm in a shape that broadcasts against v.
   */
  Optional<Integer> axisOf(String value, String v, List<Dimension> shape) {
    Node norm = producer(value, "ReduceL2");
    if (norm.equals(NONE)) {
      return axisMovedToFront(producer(value, "Transpose"), v, shape);
    }
    boolean keepsAxes = keepsAxes(norm);
    String operand = through("Abs", norm.input(0));
    return axes(norm)
        .flatMap(
            axes -> {
              if (axes.isEmpty()) {
                boolean whole =
                    operand.equals(v) || (!keepsAxes && through("Reshape", operand).equals(v));
                return whole ? Optional.of(WHOLE) : Optional.empty();
              }
              int rank = shape.size();
              if (!operand.equals(v)
                  || axes.stream().anyMatch(axis -> axis < -rank || axis >= rank)) {
                return Optional.empty();
              }
              int[] kept =
                  IntStream.range(0, rank)
                      .filter(
                          axis -> !axes.contains((long) axis) && !axes.contains((long) axis - rank))
                      .toArray();
              if (kept.length == 0) {
                return Optional.of(WHOLE);
              }
              return kept.length == 1 && keepsAxes ? Optional.of(kept[0]) : Optional.empty();
            });
  }

  /** For an inner axis, Dynamo swaps it with the first, takes the norms of rows and swaps back. */
  private Optional<Integer> axisMovedToFront(Node back, String v, List<Dimension> shape) {
    Node widened = producer(back.input(0), "Reshape");
    Node norm = producer(widened.input(0), "ReduceL2");
    Node rows = producer(norm.input(0), "Reshape");
    Node front = producer(through("Identity", rows.input(0)), "Transpose");
    if (!front.input(0).equals(v) || !axes(norm).equals(Optional.of(List.of(1L)))) {
      return Optional.empty();
    }
    for (int axis = 1; axis < shape.size(); axis++) {
      List<Long> swap =
          new ArrayList<>(IntStream.range(0, shape.size()).asLongStream().boxed().toList());
      Collections.swap(swap, 0, axis);
      List<Long> column = new ArrayList<>(Collections.nCopies(shape.size(), 1L));
      column.set(0, shape.get(axis).size());
      if (Stream.of(front, back).allMatch(node -> Nodes.integers(node, "perm").equals(swap))
          && integers(rows.input(1)).equals(Optional.of(List.of(column.get(0), -1L)))
          && integers(widened.input(1)).equals(Optional.of(column))) {
        return Optional.of(axis);
      }
    }
    return Optional.empty();
  }

  private static boolean keepsAxes(Node norm) {
    return Nodes.integer(norm, "keepdims", 1) != 0;
  }

  /** Returns the reduced axes if they are known; an empty list means all of them. */
  private Optional<List<Long>> axes(Node norm) {
    Optional<List<Long>> axes =
        norm.input(1).isEmpty() ? Optional.of(List.of()) : integers(norm.input(1));
    if (norm.attributes().get("axes") instanceof Attribute.Ints given) {
      axes = Optional.of(given.values());
    }
    return axes.filter(
        list -> !list.isEmpty() || Nodes.integer(norm, "noop_with_empty_axes", 0) == 0);
  }

  /** Unoptimised, Dynamo leaves lists as a Reshape or a Concat of constants. */
  private Optional<List<Long>> integers(String value) {
    List<String> parts = producer(value, "Concat").inputs();
    List<Long> all = new ArrayList<>();
    for (String part : parts.isEmpty() ? List.of(through("Reshape", value)) : parts) {
      Optional<Tensor> constant = scope.constant(part);
      if (constant.isEmpty()) {
        return Optional.empty();
      }
      Arrays.stream(constant.get().toLongArray()).forEach(all::add);
    }
    return Optional.of(all);
  }

  /** Looks past one node of this operator, if there is one. */
  private String through(String operator, String value) {
    Node node = producer(value, operator);
    return node.equals(NONE) ? value : node.input(0);
  }
}
