package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Nodes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows columns back through the nodes that only move them, to where they are computed. */
final class Parts {
  final Scope scope;
  final Duplicates duplicates;

  /** For each slice that a loop's body is given, the step of the sequence that it is. */
  private final Map<Term, Scope.Pick> slices;

  Parts(Scope scope, Duplicates duplicates, Map<Term, Scope.Pick> slices) {
    this.scope = scope;
    this.duplicates = duplicates;
    this.slices = slices;
  }

  /** Returns the source of all columns of a value. */
  Part source(Term value) {
    return source(Part.of(value));
  }

  /** Returns a part's source. Two parts with the same source hold the same numbers. */
  Part source(Part part) {
    Part source = part;
    for (Part next = part; next != null; next = before(next)) {
      next = next.at(duplicates.first(next.value()), next.axis(), next.step());
      // The graph cannot read a value that is made in a branch of an If.
      source = next.value().isNested() ? source : next;
    }
    return source;
  }

  private @Nullable Part before(Part part) {
    return Unfit.attempt(() -> movedFrom(part));
  }

  private Part movedFrom(Part part) {
    Term value = part.value();
    Scope.Pick slice = slices.get(value);
    if (slice != null) {
      return part.at(slice.from(), slice.axis(), Part.EACH);
    }
    return switch (scope.operator(value)) {
      case "If" -> {
        require(value.operands().size() == 2);
        yield part.in(value.operand(1));
      }
      case "Identity" -> part.in(value.operand(0));
      case "Reshape", "Squeeze", "Unsqueeze", "Flatten", "Expand", "Tile" -> {
        Part source = Part.of(value.operand(0));
        require(!part.isStep() && source.width() == part.all().width());
        require(source.rows().is(1) || source.rows().equals(part.rows()));
        yield source.columns(part.from(), part.width());
      }
      case "Transpose" -> transposed(part);
      case "Concat" -> joined(part);
      case "Gather", "Slice", "Split" -> picked(part);
      default -> throw new Unfit();
    };
  }

  private static Part transposed(Part part) {
    List<Long> order = Nodes.integers(part.value().node(), "perm");
    require(!order.isEmpty() && order.get(order.size() - 1) == order.size() - 1);
    int axis = part.isStep() ? Scope.axis(order.get(part.axis()), order.size()) : Part.NONE;
    return part.at(part.value().operand(0), axis, part.step());
  }

  private static Part joined(Part part) {
    Part piece = pieces(part).get(0);
    require(piece.width() == part.width());
    return piece;
  }

  /** Returns the columns of a Concat's operands that make up some columns of its result. */
  static List<Part> pieces(Part part) {
    Term concat = part.value();
    require(Scope.axis(concat) == Scope.shape(concat).size() - 1);
    List<Part> pieces = new ArrayList<>();
    int start = 0;
    for (Term operand : concat.operands()) {
      Part whole = part.in(operand).all();
      int from = Math.max(part.from() - start, 0);
      int to = Math.min(part.from() + part.width() - start, whole.width());
      if (from < to) {
        pieces.add(whole.columns(from, to - from));
      }
      start += whole.width();
    }
    return pieces;
  }

  private Part picked(Part part) {
    Term value = part.value();
    Term from = value.operand(0);
    int axis = Scope.axis(value);
    List<Size> shape = Scope.shape(from);
    if (axis == shape.size() - 1) {
      require(!scope.operator(value).equals("Gather"));
      int start = (int) Scope.constant(scope.start(value));
      return part.in(from).columns(part.from() + start, part.width());
    }
    long size = Scope.constant(shape.get(axis));
    if (part.isStep()) {
      require(part.step() != Part.EACH && scope.flips(value, part.axis()));
      return part.at(from, axis, size - 1 - part.step());
    }
    long step = Scope.constant(known(scope.pick(value)).position());
    require(step >= -size && step < size);
    return size == 1 ? part.at(from, Part.NONE, 0) : part.at(from, axis, Math.floorMod(step, size));
  }
}
