package ai.rondo.internal.ops.resize;

import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.ops.resize.Stretch.Coordinates;
import ai.rondo.internal.tensor.Shapes;
import java.util.EnumSet;
import java.util.List;

/** Which samples of the input make up a sample of the output, and with which weights. */
final class Interpolation {
  private enum Mode {
    NEAREST,
    LINEAR,
    CUBIC
  }

  private enum Rounding {
    ROUND_PREFER_FLOOR,
    ROUND_PREFER_CEIL,
    FLOOR,
    CEIL,
    /** Version 10 has no attribute for it, and rounds down when it enlarges and otherwise up. */
    BY_SCALE
  }

  private static final List<Rounding> NAMED_ROUNDINGS =
      List.copyOf(EnumSet.range(Rounding.ROUND_PREFER_FLOOR, Rounding.CEIL));

  private final Mode mode;
  private final Rounding rounding;
  private final Coordinates coordinates;
  private final double cubicA;
  private final boolean excludeOutside;
  private final boolean antialias;

  Interpolation(Attributes attributes) {
    mode = attributes.getChoice("mode", List.of(Mode.values()));
    rounding =
        attributes.has("nearest_mode")
            ? attributes.getChoice("nearest_mode", NAMED_ROUNDINGS)
            : Rounding.BY_SCALE;
    coordinates =
        attributes.has("coordinate_transformation_mode")
            ? attributes.getChoice("coordinate_transformation_mode", List.of(Coordinates.values()))
            : Coordinates.ASYMMETRIC;
    cubicA = attributes.getFloat("cubic_coeff_a", -0.75f);
    excludeOutside = attributes.getFlag("exclude_outside");
    antialias = attributes.getFlag("antialias");
  }

  /** Returns whether every output sample is a copy of one input sample. */
  boolean copies() {
    return mode == Mode.NEAREST;
  }

  boolean crops() {
    return coordinates == Coordinates.TF_CROP_AND_RESIZE;
  }

  /** Returns the most samples that one output sample draws on. */
  int taps(Stretch stretch) {
    return copies()
        ? 1
        : Shapes.dimension(
            (long) (2 * Math.ceil((mode == Mode.LINEAR ? 1 : 2) / narrowing(stretch))));
  }

  /**
   * Returns whether an output sample lies beyond the input, and so gets the extrapolation value.
   */
  boolean isOutside(Stretch stretch, int x) {
    if (!crops()) {
      return false;
    }
    float source = stretch.source(coordinates, x);
    return !(source >= 0 && source <= stretch.from() - 1);
  }

  /** Writes row x of two tables that are {@link #taps} wide. Beyond the input, its edge repeats. */
  void sample(Stretch stretch, int x, int[] indices, double[] weights) {
    int taps = taps(stretch);
    int row = x * taps;
    double source = isOutside(stretch, x) ? 0 : stretch.source(coordinates, x);
    long first = (long) (copies() ? nearest(source, stretch) : Math.floor(source) - taps / 2.0 + 1);
    double total = 0;
    for (int tap = 0; tap < taps; tap++) {
      long index = first + tap;
      indices[row + tap] = (int) Math.max(0, Math.min(index, stretch.from() - 1));
      boolean excluded = excludeOutside && !copies() && indices[row + tap] != index;
      weights[row + tap] =
          excluded ? 0 : filter(Math.abs((double) index - source) * narrowing(stretch));
      total += weights[row + tap];
    }
    for (int tap = 0; tap < taps; tap++) {
      weights[row + tap] /= total;
    }
  }

  /** With antialiasing, the filter is widened by the factor by which the axis shrinks. */
  private double narrowing(Stretch stretch) {
    return antialias ? Math.min(stretch.scale(), 1) : 1;
  }

  private double nearest(double source, Stretch stretch) {
    return switch (rounding) {
      case ROUND_PREFER_FLOOR -> Math.ceil(source - 0.5);
      case ROUND_PREFER_CEIL -> Math.floor(source + 0.5);
      case FLOOR -> Math.floor(source);
      case CEIL -> Math.ceil(source);
      case BY_SCALE -> stretch.scale() < 1 ? Math.ceil(source) : Math.floor(source);
    };
  }

  private double filter(double d) {
    return switch (mode) {
      case NEAREST -> 1;
      case LINEAR -> Math.max(1 - d, 0);
      case CUBIC ->
          d < 1
              ? ((cubicA + 2) * d - cubicA - 3) * d * d + 1
              : d < 2 ? cubicA * (d - 1) * (d - 2) * (d - 2) : 0;
    };
  }
}
