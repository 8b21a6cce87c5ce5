package ai.rondo.internal.tensor;

/** IEEE half precision, which Java 17 lacks. */
public final class Float16 {
  private static final float LARGEST = 65504f;
  private static final int MIN_EXPONENT = -14;
  private static final int FRACTION_BITS = 10;
  private static final int DOUBLE_FRACTION_BITS = 52;

  private Float16() {}

  /** Returns the nearest half-precision value, ties to even. */
  public static float round(double value) {
    float rounded = round(value, MIN_EXPONENT, FRACTION_BITS);
    return Math.abs(rounded) > LARGEST ? Math.copySign(Float.POSITIVE_INFINITY, rounded) : rounded;
  }

  /**
   * Rounds to a narrow format, by adding and taking off a power of two so large that the last bit
   * of the sum is the last bit that the format keeps.
   */
  static float round(double value, int minExponent, int fractionBits) {
    int exponent = Math.max(minExponent, Math.min(Math.getExponent(value), Float.MAX_EXPONENT));
    int field = Double.MAX_EXPONENT + exponent + DOUBLE_FRACTION_BITS - fractionBits;
    double large = Double.longBitsToDouble((long) field << DOUBLE_FRACTION_BITS);
    return (float) Math.copySign(Math.abs(value) + large - large, value);
  }

  /** Returns the bits of the nearest half-precision value. */
  public static short toBits(float value) {
    int sign = (Float.floatToRawIntBits(value) >>> 16) & 0x8000;
    float magnitude = Math.abs(round(value));
    if (!Float.isFinite(magnitude)) {
      return (short) (sign | (Float.isNaN(magnitude) ? 0x7E00 : 0x7C00));
    }
    int exponent = Math.max(Math.getExponent(magnitude), MIN_EXPONENT);
    int significand = (int) Math.scalb(magnitude, FRACTION_BITS - exponent);
    return (short) (sign | (((exponent - MIN_EXPONENT) << FRACTION_BITS) + significand));
  }

  /** Widens half-precision bits. */
  public static float fromBits(short bits) {
    int field = (bits >> FRACTION_BITS) & 0x1F;
    int fraction = bits & 0x3FF;
    float magnitude;
    if (field == 0x1F) {
      magnitude = fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
    } else if (field == 0) {
      magnitude = Math.scalb((float) fraction, MIN_EXPONENT - FRACTION_BITS);
    } else {
      magnitude = Math.scalb((float) (fraction | 0x400), field - 1 + MIN_EXPONENT - FRACTION_BITS);
    }
    return bits < 0 ? -magnitude : magnitude;
  }
}
