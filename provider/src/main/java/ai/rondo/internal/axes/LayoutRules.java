package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.LAST;
import static ai.rondo.internal.axes.Link.Plain.MIXED;
import static ai.rondo.internal.axes.Link.Plain.SAME;
import static ai.rondo.internal.axes.Link.Plain.UNDECIDED;

import ai.rondo.internal.graph.Nodes;
import java.util.ArrayList;
import java.util.List;

/** The axis rules of operators that make, move or pick elements. */
final class LayoutRules {
  private LayoutRules() {}

  static void transpose(Site s) {
    List<Long> permutation = Nodes.integers(s.node, "perm");
    int rank = permutation.isEmpty() ? s.rank(0) : s.shape(0, permutation.size()).size();
    for (int i = 0; i < rank; i++) {
      s.keep(0, permutation.isEmpty() ? rank - 1 - i : Site.axis(permutation.get(i), rank));
    }
  }

  static void unsqueeze(Site s) {
    int rank = s.rank(0) + s.sizes("axes", 1).size();
    List<Integer> added = s.axes("axes", 1, rank);
    for (int axis = 0, next = 0; axis < rank; axis++) {
      if (added.contains(axis)) {
        s.add(Size.ONE);
      } else {
        s.keep(0, next++);
      }
    }
  }

  /** Squeezing time itself is how a model made for one frame at a time goes on. */
  static void squeeze(Site s) {
    List<Integer> removed = s.axes("axes", 1, s.rank(0));
    for (int axis = 0; axis < s.rank(0); axis++) {
      if (removed.isEmpty() ? Site.constant(s.shape(0).get(axis)) == 1 : removed.contains(axis)) {
        s.link(0, axis, Link.DROPPED, UNDECIDED);
      } else {
        s.keep(0, axis);
      }
    }
  }

  static void reshape(Site s) {
    List<Size> target = s.sizes(1);
    boolean copies = Nodes.integer(s.node, "allowzero", 0) == 0;
    for (int axis = 0; axis < target.size(); axis++) {
      s.add(copies && target.get(axis).is(0) ? s.shape(0).get(axis) : target.get(axis));
    }
    int open = s.axes.indexOf(Size.of(-1));
    List<Size> source = s.input(0).shape;
    if (open >= 0) {
      s.axes.set(open, Size.ONE);
      s.axes.set(open, source == null ? Size.unknown() : remainder(source, s.axes));
    }
    s.result.regrouped = true;
  }

  /** Returns the size that makes up for what the target lacks of the source. */
  private static Size remainder(List<Size> source, List<Size> target) {
    List<Size> left = new ArrayList<>(source);
    List<Size> unmatched = new ArrayList<>(target);
    unmatched.removeIf(left::remove);
    Size whole = Size.product(left);
    Size divisor = Size.product(unmatched);
    Size quotient = whole.over(divisor);
    if (quotient != null) {
      return quotient;
    }
    return divisor.isConstant() && divisor.offset() > 0
        ? whole.floorDiv(divisor.offset())
        : Size.unknown(whole, divisor);
  }

  static void flatten(Site s) {
    long given = Nodes.integer(s.node, "axis", 1);
    int axis = given == s.rank(0) ? s.rank(0) : Site.axis(given, s.rank(0));
    s.add(Size.product(s.shape(0).subList(0, axis)));
    s.add(Size.product(s.shape(0).subList(axis, s.rank(0))));
    s.result.regrouped = true;
  }

  static void expand(Site s) {
    List<Size> target = s.sizes(1);
    for (int fromEnd = Math.max(target.size(), s.rank(0)); fromEnd > 0; fromEnd--) {
      int axis = s.rank(0) - fromEnd;
      Size wanted = fromEnd > target.size() ? Size.ONE : target.get(target.size() - fromEnd);
      if (axis < 0 || (s.shape(0).get(axis).is(1) && !wanted.is(1))) {
        s.repeat(wanted);
      } else {
        Size own = s.shape(0).get(axis);
        boolean agree = wanted.is(1) || wanted.equals(own);
        s.add(agree ? own : Size.unknown(own, wanted), 0, axis, agree ? SAME : UNDECIDED);
      }
    }
  }

  static void tile(Site s) {
    List<Size> repeats = s.sizes(1);
    List<Size> shape = s.shape(0, repeats.size());
    for (int axis = 0; axis < shape.size(); axis++) {
      if (repeats.get(axis).is(1)) {
        s.keep(0, axis);
      } else {
        s.repeat(shape.get(axis).times(repeats.get(axis)));
      }
    }
  }

  static void concat(Site s) {
    List<Integer> parts = s.given();
    int rank =
        parts.stream()
            .filter(i -> s.input(i).shape != null)
            .findFirst()
            .map(s::rank)
            .orElseThrow(Site.Undecided::new);
    int joined = s.axisAttribute(0, rank);
    for (int axis = 0; axis < rank; axis++) {
      Size size = axis == joined ? Size.of(0) : s.shape(0, rank).get(axis);
      for (int part : parts) {
        Size own = s.shape(part, rank).get(axis);
        size = axis == joined ? size.plus(own) : size;
        s.link(part, axis, axis, axis == joined ? joining(s, part, axis) : SAME);
      }
      s.add(size);
    }
  }

  /** Zeros joined to the ends of an axis are padding by another name. */
  private static Link.Effect joining(Site s, int part, int axis) {
    long[] padding = new long[2];
    for (int other : s.given()) {
      if (other != part) {
        List<Size> shape = s.input(other).shape;
        if (shape == null
            || !shape.get(axis).isConstant()
            || !s.index.isZero(s.node.input(other))) {
          return MIXED;
        }
        padding[other < part ? 0 : 1] += shape.get(axis).offset();
      }
    }
    return s.node.inputs().size() == 1 ? SAME : Link.Window.sliding(padding[0], padding[1], 1, 1);
  }

  static void split(Site s) {
    int axis = s.axisAttribute(0, s.rank(0));
    Size whole = s.shape(0).get(axis);
    List<Size> parts = s.sizes("split", 1);
    Size part =
        parts.isEmpty() ? whole.over(Size.of(s.node.outputs().size())) : parts.get(s.output);
    // Sizes that follow from another axis move the place where a part starts.
    s.result.sizeOperands.clear();
    s.keep(0, 0, axis);
    Link.Effect effect = s.node.outputs().size() == 1 ? SAME : MIXED;
    s.add(part == null ? Size.unknown(whole) : part, 0, axis, effect);
    s.keep(0, axis + 1, s.rank(0));
  }

  static void gather(Site s) {
    int axis = s.axisAttribute(0, s.rank(0));
    Framing framing = Framing.of(s.input(1), s.shape(0).get(axis));
    if (framing != null) {
      s.keep(0, 0, axis);
      s.link(0, axis, axis + framing.axis(), framing.window());
      s.shape(1).forEach(s::add);
      s.keep(0, axis + 1, s.rank(0));
      // The window says all that the indices do.
      s.result.framing = framing;
      s.result.operands.set(1, null);
      return;
    }
    List<Size> indices = s.input(1).elements;
    int to = s.rank(1) == 1 ? axis : Link.DROPPED;
    if (indices != null && indices.size() == 1 && isLast(indices.get(0), s.shape(0).get(axis))) {
      s.result.sizeOperands.add(1);
      s.link(0, axis, Link.DROPPED, LAST);
    } else {
      s.link(0, axis, to, s.input(1).isData ? UNDECIDED : MIXED);
    }
    s.keep(0, 0, axis);
    s.keep(1, 0, s.rank(1));
    s.keep(0, axis + 1, s.rank(0));
  }

  static boolean isLast(Size index, Size size) {
    return index.is(-1) || index.equals(size.plus(-1));
  }

  static void gatherElements(Site s) {
    int rank = s.shape(0, s.rank(1)).size();
    int gathered = s.axisAttribute(0, rank);
    s.keep(1, 0, rank);
    for (int axis = 0; axis < rank; axis++) {
      s.link(0, axis, axis, axis == gathered ? UNDECIDED : SAME);
    }
  }

  /**
   * The axes stay where they are, but only the indices tell which elements meet. Constant indices
   * of ScatterND into fixed leading axes, as in {@code y[2] = v}, leave the other axes alone.
   */
  static void scatter(Site s) {
    List<Size> shape = s.shape(0);
    boolean constant = s.node.operator().equals("ScatterND") && s.input(1).constant != null;
    int indexed = constant ? (int) Site.constant(s.shape(1).get(s.rank(1) - 1)) : shape.size();
    s.result.decided =
        Size.product(shape.subList(0, indexed)).isConstant() && !Size.product(shape).isConstant();
    for (int axis = 0; axis < shape.size(); axis++) {
      if (s.result.decided && axis >= indexed) {
        s.link(2, s.rank(1) - 1 + axis - indexed, axis, SAME);
      }
      s.add(shape.get(axis), 0, axis, s.result.decided && axis < indexed ? MIXED : SAME);
    }
  }

  static void oneHot(Site s) {
    int axis = s.axisAttribute(-1, s.rank(0) + 1);
    s.keep(0, 0, axis);
    s.add(s.sizes(1).get(0));
    s.keep(0, axis, s.rank(0));
  }

  static void range(Site s) {
    Size span = s.sizes(1).get(0).minus(s.sizes(0).get(0));
    Size step = s.sizes(2).get(0);
    boolean rises = step.isConstant() && step.offset() > 0;
    s.add(rises ? span.plus(step).plus(-1).floorDiv(step.offset()) : Size.unknown(span, step));
    // The bounds decide the elements too.
    s.result.sizeOperands.clear();
  }

  /** Returns the sizes that a Shape node gives. */
  static List<Size> shapeElements(Site s) {
    int rank = s.rank(0);
    int start = (int) WindowRules.clamp(Nodes.integer(s.node, "start", 0), rank);
    int end = (int) WindowRules.clamp(Nodes.integer(s.node, "end", rank), rank);
    return s.shape(0).subList(start, Math.max(start, end));
  }
}
