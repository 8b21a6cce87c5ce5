package ai.rondo.internal.rewrite;

import static ai.rondo.internal.graph.Pattern.any;
import static ai.rondo.internal.graph.Pattern.commutative;
import static ai.rondo.internal.graph.Pattern.either;
import static ai.rondo.internal.graph.Pattern.op;
import static ai.rondo.internal.graph.Pattern.optional;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Match;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.graph.Pattern;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds weight normalisation as PyTorch exports it, and makes it one node. TorchScript writes (v /
 * ‖v‖) · g and Dynamo writes v · (g / ‖v‖).
 */
public final class WeightNormFusion {
  /** In place of an axis: the norm of the whole tensor. */
  private static final int WHOLE = -1;

  private static final Pattern V = any();
  private static final Pattern G = any();
  private static final Pattern FLATTENED = op("Reshape", V);
  private static final Pattern PLAIN_NORM = op("ReduceL2", optional("Abs", either(V, FLATTENED)));

  // For an inner axis, Dynamo swaps it with the first, takes the norms of rows and swaps back.
  private static final Pattern SWAPPED = op("Transpose", V);
  private static final Pattern ROWS = op("Reshape", optional("Identity", SWAPPED));
  private static final Pattern ROW_NORMS = op("ReduceL2", ROWS);
  private static final Pattern COLUMN = op("Reshape", ROW_NORMS);
  private static final Pattern SWAPPED_NORM = op("Transpose", COLUMN);

  private static final Pattern NORM = either(PLAIN_NORM, SWAPPED_NORM);
  private static final Pattern WEIGHT =
      either(commutative("Mul", op("Div", V, NORM), G), commutative("Mul", V, op("Div", G, NORM)));

  private final GraphIndex index;
  private final Match match;

  private WeightNormFusion(GraphIndex index, Match match) {
    this.index = index;
    this.match = match;
  }

  /** Returns the model with the pattern fused at every depth. It has no portable functions yet. */
  public static Model fuse(Model model) {
    return Patch.apply(model, WeightNormFusion::fused);
  }

  private static @Nullable List<Node> fused(Node product, Patch patch) {
    for (Match match : WEIGHT.matches(product, patch.index())) {
      Integer axis = new WeightNormFusion(patch.index(), match).axis();
      if (axis != null) {
        List<String> operands = List.of(match.value(V), match.value(G));
        Node norm =
            Node.of(Domains.own("WeightNorm"), operands, product.outputs())
                .withAttribute("axis", Attribute.of(Math.max(axis, 0)));
        return List.of(Nodes.inPlaceOf(product, norm, ""));
      }
    }
    return null;
  }

  /** Returns the axis of the gains, if the shapes prove that WeightNorm computes the same. */
  private @Nullable Integer axis() {
    List<Dimension> shape = index.shape(match.value(V));
    List<Dimension> gains = index.shape(match.value(G));
    ElementType type = index.elementType(match.value(V));
    if (shape == null
        || shape.isEmpty()
        || gains == null
        || type == null
        || !type.isFloatingPoint()) {
      return null;
    }
    Integer axis = match.has(PLAIN_NORM) ? keptAxis(shape.size()) : swappedAxis(shape);
    return axis != null && fits(gains, shape, axis) ? axis : null;
  }

  /**
   * Returns the one axis that the norm leaves out, or {@link #WHOLE}, if it broadcasts against v.
   */
  private @Nullable Integer keptAxis(int rank) {
    boolean keepsAxes = Nodes.integer(match.node(PLAIN_NORM), "keepdims", 1) != 0;
    List<Long> axes = reducedAxes(match.node(PLAIN_NORM));
    if (axes != null && axes.isEmpty() && !(match.has(FLATTENED) && keepsAxes)) {
      return WHOLE;
    }
    if (axes == null
        || match.has(FLATTENED)
        || axes.stream().anyMatch(axis -> axis < -rank || axis >= rank)) {
      return null;
    }
    List<Integer> kept =
        IntStream.range(0, rank)
            .filter(axis -> !axes.contains((long) axis) && !axes.contains((long) axis - rank))
            .boxed()
            .toList();
    if (kept.isEmpty()) {
      return WHOLE;
    }
    return kept.size() == 1 && keepsAxes ? kept.get(0) : null;
  }

  private @Nullable Integer swappedAxis(List<Dimension> shape) {
    for (int axis = 1; axis < shape.size(); axis++) {
      List<Long> swap = new ArrayList<>(LongStream.range(0, shape.size()).boxed().toList());
      Collections.swap(swap, 0, axis);
      List<Long> column = new ArrayList<>(Collections.nCopies(shape.size(), 1L));
      column.set(0, shape.get(axis).size());
      if (Stream.of(SWAPPED, SWAPPED_NORM)
              .allMatch(part -> Nodes.integers(match.node(part), "perm").equals(swap))
          && List.of(1L).equals(reducedAxes(match.node(ROW_NORMS)))
          && List.of(column.get(0), -1L).equals(integers(match.node(ROWS).input(1)))
          && column.equals(integers(match.node(COLUMN).input(1)))) {
        return axis;
      }
    }
    return null;
  }

  /** Returns the reduced axes if they are known; an empty list means all of them. */
  private @Nullable List<Long> reducedAxes(Node norm) {
    List<Long> axes =
        norm.input(1).isEmpty() ? Nodes.integers(norm, "axes") : integers(norm.input(1));
    return List.of().equals(axes) && Nodes.integer(norm, "noop_with_empty_axes", 0) != 0
        ? null
        : axes;
  }

  /** Unoptimised, Dynamo leaves lists as a Reshape or a Concat of constants. */
  private @Nullable List<Long> integers(String value) {
    Node node = index.producer(value);
    List<String> parts = List.of(value);
    if (node != null && node.operator().equals("Concat")) {
      parts = node.inputs();
    } else if (node != null && node.operator().equals("Reshape")) {
      parts = List.of(node.input(0));
    }
    List<Long> all = new ArrayList<>();
    for (String part : parts) {
      Tensor constant = index.constant(part);
      if (constant == null) {
        return null;
      }
      Arrays.stream(constant.toLongArray()).forEach(all::add);
    }
    return all;
  }

  private static boolean fits(List<Dimension> gains, List<Dimension> shape, int axis) {
    if (axis == WHOLE) {
      return gains.isEmpty();
    }
    Dimension size = shape.get(axis);
    List<Dimension> fullRank = new ArrayList<>(Collections.nCopies(shape.size(), Dimension.of(1)));
    fullRank.set(axis, size);
    return size.isFixed()
        && (gains.equals(fullRank) || (axis == shape.size() - 1 && gains.equals(List.of(size))));
  }
}
