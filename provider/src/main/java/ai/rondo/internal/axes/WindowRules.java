package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.LAST;
import static ai.rondo.internal.axes.Link.Plain.MIXED;
import static ai.rondo.internal.axes.Link.Plain.UNDECIDED;

import ai.rondo.internal.graph.Nodes;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The axis rules of operators that pad, cut or slide along an axis. */
final class WindowRules {
  /** Exporters write "to the end" as some number at least this large. */
  static final long FAR = 1 << 29;

  private WindowRules() {}

  static void pad(Site s) {
    List<Size> pads = s.sizes("pads", 1);
    int rank = s.has(3) ? s.rank(0) : s.shape(0, pads.size() / 2).size();
    List<Integer> padded = s.has(3) ? s.axes("axes", 3, rank) : firstAxes(rank);
    String mode = Nodes.text(s.node, "mode", "constant");
    for (int axis = 0; axis < rank; axis++) {
      int at = padded.indexOf(axis);
      Size before = at < 0 ? Size.of(0) : pads.get(at);
      Size after = at < 0 ? Size.of(0) : pads.get(at + padded.size());
      Link.Effect effect = UNDECIDED;
      if (before.isConstant()) {
        effect = padding(mode, before.offset(), after);
      } else {
        // The amount in front moves every element.
        s.result.sizeOperands.remove(1);
      }
      s.add(s.shape(0).get(axis).plus(before).plus(after), 0, axis, effect);
    }
  }

  private static Link.Effect padding(String mode, long before, Size after) {
    boolean known = after.isConstant();
    if (mode.equals("constant") || (known && before <= 0 && after.offset() <= 0)) {
      return new Link.Window(before, after, 1, 1, 1, 0);
    }
    if (mode.equals("edge")) {
      return new Link.Window(before, after, 1, 1, 1, 1);
    }
    return mode.equals("reflect") && known && before >= 0 && after.offset() >= 0
        ? new Link.Window(before, after, 1, 1, 1, Math.max(before, after.offset()) + 1)
        : MIXED;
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
    Size back = step > 0 ? cutFromEnd(end, size) : null;
    Size front =
        size.isConstant() && start.isConstant()
            ? Size.of(clamp(start.offset(), size.offset()))
            : start;
    if (back != null && back.is(0) && step == 1 && !size.is(1) && LayoutRules.isLast(start, size)) {
      s.add(Size.ONE, 0, axis, LAST);
    } else if (back != null && front.isConstant() && front.offset() >= 0) {
      Link.Window cut =
          new Link.Window(-front.offset(), back.times(-1), 1, Math.min(step, FAR), 1, 0);
      Size left = cut.places(size);
      s.add(left.isConstant() ? left.max(Size.ZERO) : left, 0, axis, cut);
    } else {
      boolean computed = s.has(1) && (s.input(1).isData || s.input(2).isData);
      boolean fixed = step < 0 && size.isConstant() && start.isConstant() && end.isConstant();
      Size taken =
          fixed
              ? Size.of(countDown(size.offset(), start.offset(), end.offset(), step))
              : Size.unknown(size, start, end);
      s.add(taken, 0, axis, computed ? UNDECIDED : MIXED);
      if (!start.isConstant() || !end.isConstant()) {
        // These bounds decide which elements are taken, and no link says how.
        s.result.sizeOperands.clear();
      }
    }
  }

  /** Returns how many positions a slice takes backwards, as PyTorch does of its list of pads. */
  private static long countDown(long size, long start, long end, long step) {
    long first = Math.min(clamp(start, size), size - 1);
    long behind = end < -size ? -1 : Math.min(clamp(end, size), size - 1);
    return Math.max(-Math.floorDiv(first - behind, step), 0);
  }

  /** Returns how many positions lie after a slice's end, or null if that cannot be told. */
  private static @Nullable Size cutFromEnd(Size end, Size size) {
    if (!end.isConstant()) {
      // An end that shrinks as the axis grows, such as −T, counts from the other side.
      return end.factor() > 0 && !size.isConstant() && end.sharesSourceWith(size)
          ? size.minus(end).max(Size.ZERO)
          : null;
    }
    if (size.isConstant()) {
      return Size.of(size.offset() - clamp(end.offset(), size.offset()));
    }
    if (end.offset() >= FAR) {
      return Size.ZERO;
    }
    return end.offset() < 0 && end.offset() > -FAR ? Size.of(-end.offset()) : null;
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
    String padding = Nodes.text(s.node, "auto_pad", "NOTSET");
    for (int at = 0; at < filters.size() - 2; at++) {
      long stride = setting(s, "strides", at, 1);
      long extent = extent(s, at, Site.constant(filters.get(at + 2)));
      long front = setting(s, "pads", at, 0);
      long back = setting(s, "pads", at + filters.size() - 2, 0);
      long added = setting(s, "output_padding", at, 0);
      if (padding.startsWith("SAME")) {
        long cut = extent - stride + added;
        front = (Math.max(cut, 0) + (padding.equals("SAME_UPPER") ? 0 : 1)) / 2;
        back = cut - front;
      }
      if (!s.node.attributes().containsKey("output_shape")) {
        // It is a convolution of positions that have been spread out, with zeros between them.
        Size after = Size.of(extent - stride - back + added);
        s.slide(at + 2, new Link.Window(extent - 1 - front, after, extent, 1, stride, 0));
      } else {
        s.add(Size.unknown(shape.get(at + 2)), 0, at + 2, MIXED);
      }
    }
  }

  /** Blocks that follow each other along one axis overlap as in a transposed convolution. */
  static void col2Im(Site s) {
    List<Size> image = s.sizes(1);
    List<Size> block = s.sizes(2);
    List<Size> shape = s.shape(0, 3);
    Size channels = shape.get(1).over(Size.product(block));
    s.keep(0, 0);
    s.add(channels == null ? Size.unknown(shape.get(1)) : channels, 0, 1, MIXED);
    for (int at = 0; at < image.size(); at++) {
      long stride = setting(s, "strides", at, 1);
      long extent = extent(s, at, Site.constant(block.get(at)));
      Size after = Size.of(extent - stride - setting(s, "pads", at + image.size(), 0));
      long before = extent - 1 - setting(s, "pads", at, 0);
      Link.Window window = new Link.Window(before, after, extent, 1, stride, 0);
      Size size = window.places(shape.get(2));
      if (stride > 1 && !shape.get(2).is(1) && size.equals(image.get(at))) {
        s.add(size, 0, 2, window);
      } else {
        s.add(image.get(at));
      }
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
    Size size = s.shape(0).get(axis);
    if (!padding.startsWith("SAME")) {
      long after = setting(s, "pads", at + s.rank(0) - 2, 0);
      if (Nodes.integer(s.node, "ceil_mode", 0) != 0) {
        if (after >= extent) {
          throw new Site.Undecided();
        }
        // The last window may overhang the padding, but must start before it.
        after = Math.min(after + stride, extent) - 1;
      }
      s.slide(axis, Link.Window.sliding(setting(s, "pads", at, 0), after, extent, stride));
      return;
    }

    // The padding makes the last window fit, so it depends on how many positions that one has.
    long odd = padding.equals("SAME_UPPER") ? 0 : 1;
    long fewest = size.isConstant() ? Math.floorMod(size.offset() - 1, stride) + 1 : 1;
    long most = size.isConstant() ? fewest : stride;
    long total = Math.max(extent - fewest, 0);
    long before = (total + odd) / 2;
    if (before == (Math.max(extent - most, 0) + odd) / 2) {
      s.slide(axis, Link.Window.sliding(before, total - before, extent, stride));
    } else {
      s.result.obstacle =
          "with a stride, its " + padding + " padding in front depends on the sequence's length";
      s.add(size.plus(stride - 1).floorDiv(stride), 0, axis, MIXED);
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
