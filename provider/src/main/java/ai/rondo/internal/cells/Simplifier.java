package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Scope.constant;
import static ai.rondo.internal.cells.Scope.shape;
import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Renaming;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes in plain terms what the analysis has settled. TorchScript computes a chunk's bounds from
 * shapes, asks with an If whether an axis can be squeezed, and passes pieces through sequences.
 */
final class Simplifier {
  private final Scope scope;
  private final Emitter out;

  Simplifier(Scope scope, Emitter out) {
    this.scope = scope;
    this.out = out;
  }

  /** Returns whether a node reads a sequence in a way that may be simplified. */
  static boolean readsSequence(Node node) {
    return Set.of("SequenceAt", "SequenceLength", "ConcatFromSequence").contains(node.operator());
  }

  /** Adds a node or a simpler form of it, and returns whether there was one. */
  boolean add(Node node) {
    Term result = scope.axes().find(node.output(0));
    if (result != null && scope.operator(result).equals("If")) {
      List<Size> condition = result.operand(0).elements();
      if (condition != null && condition.size() == 1 && condition.get(0).isConstant()) {
        Graph branch = Graphs.takenBranch(node, !condition.get(0).is(0));
        Map<String, String> names = new HashMap<>();
        branch
            .initializers()
            .forEach((name, value) -> names.put(name, out.graph().constant(name, value).name()));
        branch.nodes().forEach(inner -> out.graph().add(Renaming.of(inner, names)));
        return true;
      }
    }
    boolean single = result != null && node.outputs().size() == 1;
    Wire simpler = single ? Unfit.attempt(() -> simpler(known(result))) : null;
    out.graph()
        .add(simpler == null ? node : Node.of("Identity", List.of(simpler.name()), node.outputs()));
    return simpler != null;
  }

  private Wire simpler(Term result) {
    require(!scope.operator(result).isEmpty() && !scope.operator(result).equals("Identity"));
    if (readsSequence(result.node())) {
      Term split = scope.original(result.operand(0));
      require(scope.operator(split).equals("SplitToSequence"));
      return split.node().input(1).isEmpty() ? fromSteps(result, split) : fromPieces(result, split);
    }
    Tensor constant = result.constant();
    // Floats are left alone, since they may be weights that are still to be trained.
    if (constant != null && constant.type() == ElementType.INT64) {
      return out.graph().constant("settled", constant);
    }
    return wire(known(scope.copied(result)));
  }

  /** Reads a sequence that has one element for each position along an axis. */
  private Wire fromSteps(Term result, Term split) {
    Term whole = split.operand(0);
    int axis = Scope.axis(split);
    boolean keepsAxis = Nodes.integer(split.node(), "keepdims", 1) != 0;
    if (scope.operator(result).equals("SequenceLength")) {
      return out.select(out.shape(wire(whole)), axis);
    }
    if (scope.operator(result).equals("SequenceAt")) {
      require(shape(result.operand(1)).isEmpty());
      Wire step =
          wire(whole).apply("Gather", Map.of("axis", Attribute.of(axis)), wire(result.operand(1)));
      return keepsAxis ? step.unsqueeze(axis) : step;
    }
    require(!keepsAxis);
    int rank = shape(whole).size();
    long joined = Nodes.integer(result.node(), "axis", 0);
    if (Nodes.integer(result.node(), "new_axis", 0) != 0) {
      return Draft.moveAxis(wire(whole), rank, axis, Scope.axis(joined, rank));
    }
    int unit = Scope.axis(joined, rank - 1);
    require(axis == 0 && whole.size(unit + 1).is(1));
    return Draft.moveAxis(wire(whole).squeeze(unit + 1L), rank - 1, 0, unit);
  }

  /** Reads one piece of a sequence whose pieces have known sizes. */
  private Wire fromPieces(Term result, Term split) {
    require(scope.operator(result).equals("SequenceAt"));
    List<Size> sizes = known(split.operand(1).elements());
    long piece = constant(Scope.number(result.operand(1)));
    boolean alike = shape(split.operand(1)).isEmpty();
    require(piece >= 0 && (alike || piece < sizes.size()));
    Size size = sizes.get(alike ? 0 : (int) piece);
    Size start =
        alike ? size.times(piece) : sizes.stream().limit(piece).reduce(Size.ZERO, Size::plus);
    Term whole = split.operand(0);
    int axis = Scope.axis(split);
    require(constant(start) < constant(whole.size(axis)));
    return out.slice(wire(whole), axis, constant(start), constant(start.plus(size)));
  }

  private Wire wire(Term value) {
    return out.graph().wire(value.name());
  }
}
