package ai.rondo.internal.ops.resize;

import ai.rondo.internal.operator.Attributes;
import java.util.List;

/**
 * How GridSample reads along one axis: which elements a coordinate touches, and their weights.
 *
 * @param taps the elements that it touches: 1 for nearest, 2 for linear and 4 for cubic
 * @param alignsCorners whether ±1 are the centres of the outermost elements, or their outer edges
 */
record GridAxis(int taps, Padding padding, boolean alignsCorners) {
  /** The index of an element that lies in the zero padding. */
  static final int OUTSIDE = -1;

  /** The parameter of Keys' cubic kernel, as in ONNX's reference and PyTorch. */
  private static final double A = -0.75;

  /** Positions are limited to this, so that an infinite one lies outside like any other. */
  private static final double FARTHEST = 0x1p40;

  enum Padding {
    ZEROS,
    BORDER,
    REFLECTION
  }

  static GridAxis of(Attributes attributes) {
    // The modes lost their "bi" in version 20.
    String mode = attributes.getChoice("mode", "nearest", "linear", "cubic", "bilinear", "bicubic");
    return new GridAxis(
        mode.endsWith("cubic") ? 4 : mode.endsWith("linear") ? 2 : 1,
        attributes.getChoice("padding_mode", List.of(Padding.values())),
        attributes.getFlag("align_corners"));
  }

  /**
   * Returns the position of a coordinate among so many elements.
   *
   * @param inFloat whether to round as float arithmetic does, which decides the nearest in a tie
   */
  double position(double coordinate, int size, boolean inFloat) {
    double position;
    if (inFloat) {
      float shifted = (float) coordinate + 1;
      position = alignsCorners ? shifted / 2 * (size - 1) : (shifted * size - 1) / 2;
    } else {
      position = (coordinate + 1) * scale(size) - (alignsCorners ? 0 : 0.5);
    }
    return Math.abs(position) > FARTHEST ? Math.copySign(FARTHEST, position) : position;
  }

  /** Returns the derivative of the position by the coordinate. */
  double scale(int size) {
    return (alignsCorners ? size - 1 : size) / 2.0;
  }

  /** Returns the position of the first tap. */
  double first(double position) {
    return taps == 1 ? Math.rint(position) : Math.floor(position) - (taps == 4 ? 1 : 0);
  }

  /** Returns the element that stands at a position, or {@link #OUTSIDE}. */
  int index(long position, int size) {
    if (position >= 0 && position < size) {
      return (int) position;
    }
    if (padding == Padding.ZEROS) {
      return OUTSIDE;
    }
    if (padding == Padding.BORDER || size == 1) {
      return position < 0 ? 0 : size - 1;
    }
    long period = 2L * (alignsCorners ? size - 1 : size);
    long rest = Math.floorMod(position, period);
    return (int) (rest < size ? rest : period - rest - (alignsCorners ? 0 : 1));
  }

  /** Returns a tap's weight, given how far the position lies behind the first tap. */
  double weight(int tap, double offset) {
    if (taps == 4) {
      double d = Math.abs(offset - tap);
      return d <= 1 ? ((A + 2) * d - (A + 3)) * d * d + 1 : A * (((d - 5) * d + 8) * d - 4);
    }
    // The product with 0 hands a NaN on.
    return taps == 1 ? 1 + 0 * offset : tap == 0 ? 1 - offset : offset;
  }

  /** Returns the derivative of that weight by the position. */
  double slope(int tap, double offset) {
    if (taps == 4) {
      double d = Math.abs(offset - tap);
      double slope = d <= 1 ? (3 * (A + 2) * d - 2 * (A + 3)) * d : A * ((3 * d - 10) * d + 8);
      return tap < 2 ? slope : -slope;
    }
    return taps == 1 ? 0 : tap == 0 ? -1 : 1;
  }
}
