package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.LAST;
import static ai.rondo.internal.axes.Link.Plain.MIXED;
import static ai.rondo.internal.axes.Link.Plain.UNDECIDED;

import ai.rondo.internal.graph.Nodes;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The axis rules of operators that pad, cut or slide along an axis. */
final class WindowRules {
  /** Exporters write "to the end" as some number at least this large. */
  static final long FAR = 1 << 29;

  private WindowRules() {}

  static void pad(Site s) {
    List<Size> pads = s.sizes("pads", 1);
    int rank = s.has(3) ? s.rank(0) : s.shape(0, pads.size() / 2).size();
    List<Integer> padded = s.has(3) ? s.axes("axes", 3, rank) : firstAxes(rank);
    boolean fills = Set.of("constant", "edge").contains(Nodes.text(s.node, "mode", "constant"));
    for (int axis = 0; axis < rank; axis++) {
      int at = padded.indexOf(axis);
      Size before = at < 0 ? Size.of(0) : pads.get(at);
      Size after = at < 0 ? Size.of(0) : pads.get(at + padded.size());
      Link.Effect effect = UNDECIDED;
      if (before.isConstant() && after.isConstant()) {
        boolean onlyCuts = before.offset() <= 0 && after.offset() <= 0;
        effect = fills || onlyCuts ? new Link.Window(before.offset(), after.offset(), 1) : MIXED;
      } else if (!before.isConstant()) {
        // The amount in front moves every element.
        s.result.sizeOperands.remove(1);
      }
      s.add(s.shape(0).get(axis).plus(before).plus(after), 0, axis, effect);
    }
  }

  static void slice(Site s) {
    List<Size> starts = s.sizes("starts", 1);
    List<Size> ends = s.sizes("ends", 2);
    List<Size> steps = s.sizes("steps", 4);
    List<Integer> listed = s.axes("axes", 3, s.rank(0));
    List<Integer> sliced = listed.isEmpty() ? firstAxes(starts.size()) : listed;
    for (int axis = 0; axis < s.rank(0); axis++) {
      int at = sliced.indexOf(axis);
      if (at < 0) {
        s.keep(0, axis);
      } else {
        long step = steps.isEmpty() ? 1 : Site.constant(steps.get(at));
        slice(s, axis, starts.get(at), ends.get(at), step);
      }
    }
  }

  private static void slice(Site s, int axis, Size start, Size end, long step) {
    Size size = s.shape(0).get(axis);
    Size back = cutFromEnd(end, size);
    boolean plain = step == 1 && back.isConstant() && back.offset() >= 0;
    Size front =
        size.isConstant() && start.isConstant()
            ? Size.of(clamp(start.offset(), size.offset()))
            : start;
    if (plain && back.is(0) && !size.is(1) && LayoutRules.isLast(start, size)) {
      s.add(Size.ONE, 0, axis, LAST);
    } else if (plain && front.isConstant() && front.offset() >= 0) {
      Size left = size.minus(front).minus(back);
      Link.Window cut = new Link.Window(-front.offset(), -back.offset(), 1);
      s.add(left.isConstant() ? Size.of(Math.max(left.offset(), 0)) : left, 0, axis, cut);
    } else {
      boolean stepsUp = step > 0 && size.isConstant() && front.isConstant() && back.isConstant();
      long span = stepsUp ? size.offset() - front.offset() - back.offset() : 0;
      boolean computed = s.has(1) && (s.input(1).isData || s.input(2).isData);
      Size taken =
          stepsUp
              ? Size.of(Math.max(-Math.floorDiv(-span, step), 0))
              : Size.unknown(size, start, end);
      s.add(taken, 0, axis, computed ? UNDECIDED : MIXED);
      if (!start.isConstant() || !end.isConstant()) {
        // These bounds decide which elements are taken, and no link says how.
        s.result.sizeOperands.clear();
      }
    }
  }

  /** Returns how many positions lie after a slice's end. */
  private static Size cutFromEnd(Size end, Size size) {
    if (!end.isConstant()) {
      // An end such as T − 2 would count from the other side once T is small.
      return end.offset() >= 0 && end.factor() > 0 ? size.minus(end) : Size.unknown(size, end);
    }
    if (size.isConstant()) {
      return Size.of(size.offset() - clamp(end.offset(), size.offset()));
    }
    if (end.offset() >= FAR) {
      return Size.of(0);
    }
    return end.offset() < 0 && end.offset() > -FAR ? Size.of(-end.offset()) : Size.unknown(size);
  }

  /** Resolves a bound that may count from the end, and may lie beyond either. */
  static long clamp(long bound, long size) {
    return Math.max(0, Math.min(size, bound < 0 ? bound + size : bound));
  }

  static void conv(Site s) {
    int weights = s.operands(List.of(0, 1)).get(1);
    List<Size> filters = s.shape(weights);
    s.shape(0, filters.size());
    s.keep(0, 0);
    s.add(filters.get(0), 0, 1, MIXED);
    for (int axis = 2; axis < filters.size(); axis++) {
      slide(s, axis, Site.constant(filters.get(axis)));
    }
  }

  static void convTranspose(Site s) {
    List<Size> filters = s.shape(1);
    List<Size> shape = s.shape(0, filters.size());
    s.keep(0, 0);
    s.add(filters.get(1).times(Size.of(Nodes.integer(s.node, "group", 1))), 0, 1, MIXED);
    boolean explicit =
        Nodes.text(s.node, "auto_pad", "NOTSET").equals("NOTSET")
            && !s.node.attributes().containsKey("output_shape");
    for (int at = 0; at < filters.size() - 2; at++) {
      long stride = setting(s, "strides", at, 1);
      long extent = extent(s, at, Site.constant(filters.get(at + 2)));
      long front = setting(s, "pads", at, 0);
      long back = setting(s, "pads", at + filters.size() - 2, 0);
      long cut = front + back;
      long added = setting(s, "output_padding", at, 0);
      Size size = shape.get(at + 2);
      // With stride 1 it is a padded convolution. If its windows don't overlap, it only spreads
      // the positions out.
      Link.Effect effect = extent <= stride && cut == 0 ? UNDECIDED : MIXED;
      if (explicit && stride == 1) {
        effect = new Link.Window(extent - 1 - front, extent - 1 - back + added, extent);
      }
      long extra = extent - stride - cut + added;
      Size length = explicit ? size.times(Size.of(stride)).plus(extra) : Size.unknown(size);
      s.add(length, 0, at + 2, effect);
    }
  }

  static void pool(Site s) {
    if (s.output > 0) {
      throw new Site.Undecided();
    }
    List<Long> kernel = Nodes.integers(s.node, "kernel_shape");
    s.shape(0, kernel.size() + 2);
    s.keep(0, 0, 2);
    for (int at = 0; at < kernel.size(); at++) {
      slide(s, at + 2, kernel.get(at));
    }
  }

  private static void slide(Site s, int axis, long kernel) {
    int at = axis - 2;
    long stride = setting(s, "strides", at, 1);
    long extent = extent(s, at, kernel);
    String padding = Nodes.text(s.node, "auto_pad", "NOTSET");
    boolean same = padding.startsWith("SAME");
    long before =
        same ? (extent - (padding.equals("SAME_UPPER") ? 1 : 0)) / 2 : setting(s, "pads", at, 0);
    long after = same ? extent - 1 - before : setting(s, "pads", at + s.rank(0) - 2, 0);
    Size places = s.shape(0).get(axis).plus(before + after - extent + 1);
    if (stride == 1) {
      s.add(places, 0, axis, new Link.Window(before, after, extent));
    } else {
      boolean exact = places.isConstant() && Nodes.integer(s.node, "ceil_mode", 0) == 0;
      Size count = exact ? Size.of((places.offset() + stride - 1) / stride) : Size.unknown(places);
      s.add(count, 0, axis, MIXED);
    }
  }

  private static long extent(Site s, int at, long kernel) {
    return (kernel - 1) * setting(s, "dilations", at, 1) + 1;
  }

  private static long setting(Site s, String attribute, int at, long fallback) {
    List<Long> values = Nodes.integers(s.node, attribute);
    return at < values.size() ? values.get(at) : fallback;
  }

  private static List<Integer> firstAxes(int count) {
    return IntStream.range(0, count).boxed().toList();
  }
}
