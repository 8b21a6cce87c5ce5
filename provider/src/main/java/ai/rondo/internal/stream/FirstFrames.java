package ai.rondo.internal.stream;

import static ai.rondo.tensor.ElementType.INT64;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a Concat that puts the first frames of a sequence in front of the rest, as pre-emphasis
 * does: {@code cat(x[:1], x[1:] - 0.97 * x[:-1])}. A chunk cannot tell its own first frames from
 * those of the sequence. So the result picks them by their positions, which a stream counts.
 */
final class FirstFrames {
  private FirstFrames() {}

  /** Returns a folded model with each such Concat rewritten, or null if it has none. */
  static @Nullable Model byPosition(Model folded, Environment environment) {
    Axes axes = Axes.of(folded, environment);
    GraphIndex index = new GraphIndex(folded);
    Emitter out = new Emitter(Names.builderBeside(folded));
    boolean changed = false;
    for (Node node : folded.graph().nodes()) {
      Term joined = node.operator().equals("Concat") ? axes.find(node.output(0)) : null;
      // Range came with opset 11.
      Wire picked = joined != null && out.opset() >= 11 ? picked(joined, index, out) : null;
      out.graph()
          .add(picked == null ? node : Node.of("Identity", List.of(picked.name()), node.outputs()));
      changed |= picked != null;
    }
    Graph graph = Graphs.joined(folded.graph().withNodes(List.of()), out.graph().build());
    return changed ? folded.withGraph(Graphs.prune(graph)) : null;
  }

  private static @Nullable Wire picked(Term concat, GraphIndex index, Emitter out) {
    if (concat.node().inputs().size() != 2 || concat.operands().size() != 2) {
      return null;
    }
    Term head = concat.operand(0);
    Term rest = concat.operand(1);
    int rank = Objects.requireNonNullElse(rest.shape(), List.of()).size();
    if (rank == 0 || !head.isComputed() || head.shape() == null) {
      return null;
    }
    int axis = Math.floorMod(Nodes.integer(concat.node(), "axis", 0), rank);
    boolean selects = head.node().operator().equals("Unsqueeze") && head.operand(0).isComputed();
    long count =
        selects ? selected(head, axis, rank, index) : sliced(head.node(), axis, rank, index);
    Term whole = count <= 0 ? null : (selects ? head.operand(0) : head).operand(0);
    if (whole == null
        || Objects.requireNonNullElse(whole.shape(), List.of()).size() != rank
        || !whole.size(axis).equals(rest.size(axis).plus(count))) {
      return null;
    }
    GraphBuilder graph = out.graph();
    Wire x = graph.wire(whole.name());
    Wire positions =
        graph.op(
            "Range", out.scalar(0, INT64), out.dimension(x, axis).squeeze(0), out.scalar(1, INT64));
    long[] along = new long[rank - axis];
    Arrays.fill(along, 1);
    along[0] = -1;
    long[] pads = new long[2 * rank];
    pads[axis] = count;
    Wire isFirst = positions.apply("Less", out.scalar((double) count, INT64)).reshape(along);
    return out.where(isFirst, x, graph.wire(rest.name()).apply("Pad", graph.ints(pads)));
  }

  /** Returns k if a node is {@code x[:k]} along an axis, and otherwise 0. */
  private static long sliced(Node node, int axis, int rank, GraphIndex index) {
    if (!node.operator().equals("Slice")) {
      return 0;
    }
    List<Long> ends = index.integers(node, "ends", 2);
    boolean fits =
        List.of(0L).equals(index.integers(node, "starts", 1))
            && (node.input(3).isEmpty()
                ? axis == 0
                : isAxis(index.integers(node, "axes", 3), axis, rank))
            && (node.input(4).isEmpty() || List.of(1L).equals(index.integers(node, "steps", 4)));
    return fits && ends != null && ends.size() == 1 ? ends.get(0) : 0;
  }

  /** Returns 1 if an Unsqueeze gives {@code x[0]} its axis back, and otherwise 0. */
  private static long selected(Term unsqueeze, int axis, int rank, GraphIndex index) {
    Node gather = unsqueeze.operand(0).node();
    Tensor position = gather.operator().equals("Gather") ? index.constant(gather.input(1)) : null;
    boolean fits =
        position != null
            && position.shape().length == 0
            && position.toLongArray()[0] == 0
            && isAxis(List.of(Nodes.integer(gather, "axis", 0)), axis, rank)
            && isAxis(index.integers(unsqueeze.node(), "axes", 1), axis, rank);
    return fits ? 1 : 0;
  }

  private static boolean isAxis(@Nullable List<Long> given, int axis, int rank) {
    return given != null && given.size() == 1 && Math.floorMod(given.get(0), rank) == axis;
  }
}
