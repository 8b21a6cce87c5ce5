package ai.rondo.internal.kernel.scalar;

/**
 * The exponential and its relatives in float arithmetic, and the constants that the vector kernels
 * share.
 *
 * <p>All write eˣ as 2ᵏ·eʳ, where k is the integer nearest to x / ln 2. Then |r| ≤ ½ ln 2, and 1 +
 * r(1 + r(C2 + r(C3 + r(C4 + r·C5)))), a minimax fit, is within 1.1e-7 of eʳ.
 */
public final class FloatMath {
  public static final float C2 = 0.4999923f;
  public static final float C3 = 0.16667116f;
  public static final float C4 = 0.041890297f;
  public static final float C5 = 0.0083125215f;
  public static final float LOG2_E = 1.442695f;

  /** The leading bits of ln 2, few enough that a product with k is exact. */
  public static final float LN2_HIGH = 0x1.63p-1f;

  public static final float LN2_LOW = (float) (Math.log(2) - LN2_HIGH);

  /**
   * Added to a small number, leaves its nearest integer k in the low bits, as the exponent field of
   * 2ᵏ.
   */
  public static final float ROUNDER = 0x1.8p23f + Float.MAX_EXPONENT;

  /** The shift that moves those low bits into the exponent field. */
  public static final int FRACTION_BITS = 23;

  /**
   * Like {@link #ROUNDER}, but leaves the sum of two exponent fields. Their two powers have the
   * product 2ᵏ, even where that is subnormal or too large for a float.
   */
  public static final float PAIR_ROUNDER = ROUNDER + Float.MAX_EXPONENT;

  /** Below this, eˣ rounds to 0. */
  public static final float UNDERFLOW = -104;

  /** Below this, a gate is close to subnormal and counts as 0. */
  public static final float SHUT = -86.9f;

  /** Here eˣ is infinite. */
  public static final float OVERFLOW = 89;

  /** Beyond this, 1 + e⁻ˣ rounds to 1. */
  public static final float SATURATION = 20;

  /** Below this, a product with a small weight would be subnormal. */
  public static final float TINY = 0x1p26f * Float.MIN_NORMAL;

  private FloatMath() {}

  static float exp(float x) {
    if (x < UNDERFLOW) {
      return 0;
    }
    float limited = x > OVERFLOW ? OVERFLOW : x;
    float rounded = limited * LOG2_E + PAIR_ROUNDER;
    return scaled(1 + growth(limited, rounded - PAIR_ROUNDER), rounded);
  }

  /** Returns the sigmoid, or 0 if x is below the cutoff. */
  static float sigmoid(float x, float cutoff) {
    if (x < SHUT) {
      return x < cutoff ? 0 : exp(x);
    }
    return x > SATURATION ? 1 : 1 / (1 + exp(-x));
  }

  /** Uses tanh |x| = m / (m + 2) with m = exp(2|x|) − 1, which loses no digits near 0. */
  static float tanh(float x) {
    float twice = 2 * Math.abs(x);
    float limited = twice > SATURATION ? SATURATION : twice;
    float rounded = limited * LOG2_E + ROUNDER;
    float power = powerOfTwo(rounded);
    float m = power * growth(limited, rounded - ROUNDER) + (power - 1);
    return Math.copySign(m / (m + 2), x);
  }

  /** Returns eʳ − 1 for r = x − k ln 2. */
  private static float growth(float x, float k) {
    float r = x - k * LN2_HIGH - k * LN2_LOW;
    return r * (1 + r * (C2 + r * (C3 + r * (C4 + r * C5))));
  }

  /** Returns p·2ᵏ, rounded once, given k + {@link #PAIR_ROUNDER}. */
  public static float scaled(float p, float rounded) {
    int both = Float.floatToRawIntBits(rounded);
    int half = both >> 1;
    return p
        * Float.intBitsToFloat(half << FRACTION_BITS)
        * Float.intBitsToFloat((both - half) << FRACTION_BITS);
  }

  /** Returns 2ᵏ, given k + {@link #ROUNDER}. */
  public static float powerOfTwo(float rounded) {
    return Float.intBitsToFloat(Float.floatToRawIntBits(rounded) << FRACTION_BITS);
  }
}
