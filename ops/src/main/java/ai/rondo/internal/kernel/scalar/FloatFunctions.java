package ai.rondo.internal.kernel.scalar;

/**
 * The functions that denoisers apply to every bin of a spectrum. Each is a short series in double,
 * good to 1e-9, which is several times quicker than {@link Math} and rounds to a float within one
 * unit in the last place. Unusual arguments go to {@link Math}.
 */
public final class FloatFunctions {
  /** Added to a small double, leaves its nearest integer in the low bits. */
  private static final double ROUNDER = 0x1.8p52;

  /** The leading bits of π, few enough that a product with a count of half turns is exact. */
  private static final double PI_HIGH = 0x1.921fb544p1;

  private static final double PI_LOW = 0x1.0b4611a626331p-33;
  private static final float LARGEST_ANGLE = 1e5f;

  private static final int FRACTION_BITS = 52;
  private static final long SQRT_HALF_BITS = Double.doubleToRawLongBits(Math.sqrt(0.5));
  private static final double LN_2 = Math.log(2);

  /** Beyond this, an exponential is no ordinary float. */
  private static final double LARGEST_EXPONENT = 87;

  /** The tangents of 22.5° and 67.5°. Positive floats are ordered as their bits are. */
  private static final int TAN_22_BITS = Float.floatToRawIntBits((float) (Math.sqrt(2) - 1));

  private static final int TAN_67_BITS = Float.floatToRawIntBits((float) (Math.sqrt(2) + 1));

  /** For 0, 45° and 90°: a point in that direction, and the angle. */
  private static final double[] TURNS = {1, 0, 0, 1, 1, Math.PI / 4, 0, 1, Math.PI / 2};

  private FloatFunctions() {}

  static float sin(float x) {
    if (x == 0 || !(Math.abs(x) < LARGEST_ANGLE)) {
      return (float) Math.sin(x);
    }
    double rounded = x * (1 / Math.PI) + ROUNDER;
    return sineOfRest(x, rounded - ROUNDER, rounded);
  }

  static float cos(float x) {
    if (!(Math.abs(x) < LARGEST_ANGLE)) {
      return (float) Math.cos(x);
    }
    double rounded = x * (1 / Math.PI) + 0.5 + ROUNDER;
    return sineOfRest(x, rounded - ROUNDER - 0.5, rounded);
  }

  /** Returns the sine of x less some half turns, negated if the rounded count is odd. */
  private static float sineOfRest(double x, double halfTurns, double rounded) {
    double r = x - halfTurns * PI_HIGH - halfTurns * PI_LOW;
    double q = r * r;
    double q2 = q * q;
    double plus = 1 + q2 * (1.0 / 120 + q2 * (1.0 / 362880 + q2 * (1.0 / 6227020800L)));
    double minus = 1.0 / 6 + q2 * (1.0 / 5040 + q2 * (1.0 / 39916800));
    double sine = r * (plus - q * minus);
    long sign = Double.doubleToRawLongBits(rounded) << 63;
    return (float) Double.longBitsToDouble(Double.doubleToRawLongBits(sine) ^ sign);
  }

  /** Turns the angle back by 0, 45° or 90°, which leaves a tangent of at most √2 − 1. */
  static float atan(float x) {
    if (Float.isInfinite(x)) {
      return (float) Math.atan(x);
    }
    double tangent = Math.abs(x);
    int bits = Float.floatToRawIntBits(Math.abs(x));
    int eighths = ((TAN_22_BITS - bits) >>> 31) + ((TAN_67_BITS - bits) >>> 31);
    double cos = TURNS[3 * eighths];
    double sin = TURNS[3 * eighths + 1];
    double t = (tangent * cos - sin) / (tangent * sin + cos);
    double q = t * t;
    double q2 = q * q;
    double plus = 1 + q2 * (1.0 / 5 + q2 * (1.0 / 9 + q2 * (1.0 / 13 + q2 * (1.0 / 17))));
    double minus = 1.0 / 3 + q2 * (1.0 / 7 + q2 * (1.0 / 11 + q2 * (1.0 / 15 + q2 * (1.0 / 19))));
    return Math.copySign((float) (TURNS[3 * eighths + 2] + t * (plus - q * minus)), x);
  }

  public static float power(float base, double exponent) {
    float power = positivePower(base, exponent);
    return Float.isNaN(power) ? (float) power((double) base, exponent) : power;
  }

  /** Follows C, where Java's {@code pow} makes NaN of some powers of ±1. */
  public static double power(double base, double exponent) {
    return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
  }

  /** Returns the power, or NaN if the base isn't positive or the power is no ordinary float. */
  static float positivePower(float base, double exponent) {
    return base > 0 && base < Float.POSITIVE_INFINITY ? exp(exponent * log(base)) : Float.NaN;
  }

  /** Writes x as 2ᵏ·m with m between √½ and √2, and ln m as 2 atanh((m − 1) / (m + 1)). */
  private static double log(double x) {
    long bits = Double.doubleToRawLongBits(x);
    long k = (bits - SQRT_HALF_BITS) >> FRACTION_BITS;
    double m = Double.longBitsToDouble(bits - (k << FRACTION_BITS));
    double s = (m - 1) / (m + 1);
    double q = s * s;
    double q2 = q * q;
    double even = 2 + q2 * (2.0 / 5 + q2 * (2.0 / 9 + q2 * (2.0 / 13)));
    double odd = 2.0 / 3 + q2 * (2.0 / 7 + q2 * (2.0 / 11));
    return (int) k * LN_2 + s * (even + q * odd);
  }

  private static float exp(double x) {
    if (!(Math.abs(x) < LARGEST_EXPONENT)) {
      return Float.NaN;
    }
    double rounded = x * (1 / LN_2) + ROUNDER;
    double r = x - (rounded - ROUNDER) * LN_2;
    double q = r * r;
    double even = 1 + q * (1.0 / 2 + q * (1.0 / 24 + q * (1.0 / 720 + q * (1.0 / 40320))));
    double odd = 1 + q * (1.0 / 6 + q * (1.0 / 120 + q * (1.0 / 5040)));
    long scale = Double.doubleToRawLongBits(rounded) << FRACTION_BITS;
    return (float) Double.longBitsToDouble(Double.doubleToRawLongBits(even + r * odd) + scale);
  }
}
