package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.MIXED;
import static ai.rondo.internal.axes.Link.Plain.SAME;

import ai.rondo.internal.graph.Nodes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The axis rules of operators that transform, resample or thin out some axes, and keep the rest.
 */
final class SamplingRules {
  private SamplingRules() {}

  static void dft(Site s) {
    int last = s.rank(0) - 1;
    long given =
        s.has(2)
            ? Site.constant(s.sizes(2).get(0))
            : Nodes.integer(s.node, "axis", s.index.opset("") < 20 ? 1 : -2);
    int axis = Site.axis(given, last + 1);
    boolean inverse = Nodes.integer(s.node, "inverse", 0) != 0;
    boolean onesided = Nodes.integer(s.node, "onesided", 0) != 0;
    Size size = s.shape(0).get(axis);
    Size length =
        s.has(1) ? s.sizes(1).get(0) : inverse && onesided ? size.plus(-1).times(Size.of(2)) : size;
    s.keep(0, 0, axis);
    s.add(onesided && !inverse ? half(length) : length, 0, axis, MIXED);
    s.keep(0, axis + 1, last);
    s.add(Size.of(inverse && onesided ? 1 : 2), 0, last, MIXED);
  }

  /** Each point follows its own coordinates, and may read any position of X. */
  static void gridSample(Site s) {
    int rank = s.shape(1, s.rank(0)).size();
    s.broadcast(new TreeMap<>(Map.of(0, 0, 1, 0)));
    s.keep(0, 1);
    s.keep(1, 1, rank - 1);
  }

  static void stft(Site s) {
    Size samples = s.shape(0).get(1);
    Size step = s.sizes(1).get(0);
    Size length = s.has(3) ? s.sizes(3).get(0) : s.has(2) ? s.shape(2, 1).get(0) : samples;
    s.keep(0, 0);
    if (length.isConstant() && step.isConstant()) {
      s.slide(1, Link.Window.sliding(0, 0, length.offset(), step.offset()));
    } else {
      s.add(Size.unknown(samples, length, step), 0, 1, MIXED);
    }
    s.add(Nodes.integer(s.node, "onesided", 1) != 0 ? half(length) : length);
    s.add(Size.of(2));
  }

  /** Returns the number of bins in a one-sided spectrum. */
  private static Size half(Size length) {
    return length.isConstant() ? Size.of(length.offset() / 2 + 1) : Size.unknown(length);
  }

  /** An axis is kept if its scale is 1, or if it is given the size that it has. */
  static void resize(Site s) {
    if (!Nodes.text(s.node, "keep_aspect_ratio_policy", "stretch").equals("stretch")
        || Nodes.text(s.node, "coordinate_transformation_mode", "").equals("tf_crop_and_resize")) {
      throw new Site.Undecided();
    }
    List<Size> sizes = s.has(3) ? s.sizes(3) : List.of();
    float[] scales =
        sizes.isEmpty()
            ? Site.known(s.input(s.index.opset("") < 11 ? 1 : 2).constant).toFloatArray()
            : new float[0];
    List<Integer> listed =
        Nodes.integers(s.node, "axes").stream().map(axis -> Site.axis(axis, s.rank(0))).toList();
    List<Size> shape = listed.isEmpty() ? s.shape(0, sizes.size() + scales.length) : s.shape(0);
    for (int axis = 0; axis < shape.size(); axis++) {
      int at = listed.isEmpty() ? axis : listed.indexOf(axis);
      Size size = shape.get(axis);
      if (at < 0 || (sizes.isEmpty() ? scales[at] == 1 : sizes.get(at).equals(size))) {
        s.keep(0, axis);
      } else if (sizes.isEmpty() && scales[at] > 1 && scales[at] % 1 == 0 && isLocal(s)) {
        s.slide(axis, upsampling(s, (long) scales[at]));
      } else if (!sizes.isEmpty() && multiple(sizes.get(at), size) > 1 && isLocal(s)) {
        s.slide(axis, upsampling(s, multiple(sizes.get(at), size)));
      } else if (sizes.isEmpty()) {
        long scaled = (long) (scales[at] * (float) size.offset());
        s.add(size.isConstant() ? Size.of(scaled) : Size.unknown(size), 0, axis, MIXED);
      } else {
        // Two sizes that are not known to be equal may turn out to be.
        s.add(sizes.get(at), 0, axis, sizes.get(at).isConstant() ? MIXED : Link.Plain.UNDECIDED);
      }
    }
  }

  /** Returns how many times one size holds another, or 0 if that is no constant. */
  private static long multiple(Size size, Size part) {
    Size quotient = size.over(part);
    return quotient != null && quotient.isConstant() ? quotient.offset() : 0;
  }

  /** Returns whether a Resize reads only the two nearest positions, wherever the axis ends. */
  private static boolean isLocal(Site s) {
    return !Nodes.text(s.node, "mode", "").equals("cubic")
        && coordinates(s).matches("asymmetric|half_pixel");
  }

  private static Link.Window upsampling(Site s, long scale) {
    String rounding = Nodes.text(s.node, "nearest_mode", "round_prefer_floor");
    boolean repeats =
        s.index.opset("") >= 11
            && Nodes.text(s.node, "mode", "nearest").equals("nearest")
            && (coordinates(s).equals("asymmetric")
                ? rounding.equals("floor")
                : rounding.startsWith("round"));
    return repeats
        ? new Link.Window(scale - 1, Size.ZERO, scale, 1, scale, 0)
        : new Link.Window(2 * scale - 1, Size.of(scale), 3 * scale, 1, scale, 0);
  }

  private static String coordinates(Site s) {
    // PyTorch's mode differs only for a result of one position, which upsampling never has.
    return Nodes.text(s.node, "coordinate_transformation_mode", "half_pixel")
        .replace("pytorch_", "");
  }

  static void compress(Site s) {
    if (!s.node.attributes().containsKey("axis")) {
      throw new Site.Undecided();
    }
    int axis = s.axisAttribute(0, s.rank(0));
    s.keep(0, 0, axis);
    s.add(Size.unknown(s.shape(0).get(axis)), 0, axis, MIXED);
    s.keep(0, axis + 1, s.rank(0));
  }

  static void meanVariance(Site s) {
    List<Long> given =
        s.node.attributes().containsKey("axes")
            ? Nodes.integers(s.node, "axes")
            : List.of(0L, 2L, 3L);
    List<Integer> mixed = given.stream().map(axis -> Site.axis(axis, s.rank(0))).toList();
    for (int axis = 0; axis < s.rank(0); axis++) {
      s.add(s.shape(0).get(axis), 0, axis, mixed.isEmpty() || mixed.contains(axis) ? MIXED : SAME);
    }
  }
}
