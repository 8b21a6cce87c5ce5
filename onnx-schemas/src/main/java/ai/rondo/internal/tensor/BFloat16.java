package ai.rondo.internal.tensor;

/** The brain floating-point format, which is the upper 16 bits of a float. */
public final class BFloat16 {
  private static final int FRACTION_BITS = 7;

  private BFloat16() {}

  /** Returns the nearest bfloat16 value, ties to even. */
  public static float round(double value) {
    return Float16.round(value, Float.MIN_EXPONENT, FRACTION_BITS);
  }

  /** Returns the bits of the nearest bfloat16 value. */
  public static short toBits(float value) {
    return (short) (Float.floatToIntBits(round(value)) >>> Short.SIZE);
  }

  /** Widens bfloat16 bits. */
  public static float fromBits(short bits) {
    return Float.intBitsToFloat(bits << Short.SIZE);
  }
}
