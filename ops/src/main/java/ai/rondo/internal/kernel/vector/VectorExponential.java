package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.scalar.FloatMath.C2;
import static ai.rondo.internal.kernel.scalar.FloatMath.C3;
import static ai.rondo.internal.kernel.scalar.FloatMath.C4;
import static ai.rondo.internal.kernel.scalar.FloatMath.C5;
import static ai.rondo.internal.kernel.scalar.FloatMath.FRACTION_BITS;
import static ai.rondo.internal.kernel.scalar.FloatMath.LN2_HIGH;
import static ai.rondo.internal.kernel.scalar.FloatMath.LN2_LOW;
import static ai.rondo.internal.kernel.scalar.FloatMath.LOG2_E;
import static ai.rondo.internal.kernel.scalar.FloatMath.OVERFLOW;
import static ai.rondo.internal.kernel.scalar.FloatMath.PAIR_ROUNDER;
import static ai.rondo.internal.kernel.scalar.FloatMath.ROUNDER;
import static ai.rondo.internal.kernel.scalar.FloatMath.SATURATION;
import static ai.rondo.internal.kernel.scalar.FloatMath.SHUT;
import static ai.rondo.internal.kernel.scalar.FloatMath.UNDERFLOW;
import static ai.rondo.internal.kernel.scalar.FloatMath.powerOfTwo;
import static ai.rondo.internal.kernel.scalar.FloatMath.scaled;
import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.FMA;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LSHL;

import ai.rondo.internal.kernel.scalar.FloatMath;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;

/**
 * The functions of {@link FloatMath}, and the logarithm, on vectors.
 *
 * <p>Each is one loop that calls no helper, because a vector is boxed when it crosses a call that
 * the compiler declines to inline. The last vector of a run overlaps the one before it, so each
 * input is loaded a turn early, before a result can overwrite it. Limits are set by blending, which
 * keeps NaN and is quicker than Java's {@code min} and {@code max}.
 *
 * <p>Keep each loop above 325 bytes of bytecode. A smaller one can be inlined into its caller,
 * where Java 17 may run out of inlining budget halfway through it and box the rest.
 */
enum VectorExponential {
  EXP {
    @Override
    void loop(float[] x, int xAt, float[] y, int yAt, int n) {
      FloatVector one = broadcast(FLOATS, 1f);
      FloatVector next = fromArray(FLOATS, x, xAt);
      for (int i = 0, last = n - LANES; i < n; i += LANES) {
        FloatVector v = next;
        next = fromArray(FLOATS, x, xAt + Math.min(i + LANES, last));
        v = v.blend(ZERO_POWERS, v.lt(UNDERFLOW)).blend(OVERFLOW, v.compare(GT, OVERFLOW));
        FloatVector rounded = FMA ? v.fma(LOG2_E, PAIR_ROUNDER) : v.mul(LOG2_E).add(PAIR_ROUNDER);
        FloatVector k = rounded.sub(PAIR_ROUNDER);
        FloatVector r =
            FMA
                ? k.fma(broadcast(FLOATS, -LN2_LOW), k.fma(broadcast(FLOATS, -LN2_HIGH), v))
                : v.sub(k.mul(LN2_HIGH)).sub(k.mul(LN2_LOW));
        FloatVector p =
            FMA
                ? r.fma(C5, C4)
                    .fma(r, broadcast(FLOATS, C3))
                    .fma(r, broadcast(FLOATS, C2))
                    .fma(r, one)
                    .fma(r, one)
                : r.mul(C5).add(C4).mul(r).add(C3).mul(r).add(C2).mul(r).add(one).mul(r).add(one);
        IntVector both = rounded.reinterpretAsInts();
        IntVector half = both.lanewise(ASHR, 1);
        p.mul(half.lanewise(LSHL, FRACTION_BITS).reinterpretAsFloats())
            .mul(both.sub(half).lanewise(LSHL, FRACTION_BITS).reinterpretAsFloats())
            .intoArray(y, yAt + Math.min(i, last));
      }
    }

    @Override
    float of(float x) {
      float v = x < UNDERFLOW ? ZERO_POWERS : x > OVERFLOW ? OVERFLOW : x;
      float rounded = fma(v, LOG2_E, PAIR_ROUNDER);
      float k = rounded - PAIR_ROUNDER;
      float r = fma(k, -LN2_LOW, fma(k, -LN2_HIGH, v));
      return scaled(fma(fma(fma(fma(fma(r, C5, C4), r, C3), r, C2), r, 1), r, 1), rounded);
    }
  },

  SIGMOID {
    @Override
    void loop(float[] x, int xAt, float[] y, int yAt, int n) {
      sigmoids(UNDERFLOW, x, xAt, y, yAt, n);
    }

    @Override
    float of(float x) {
      return sigmoid(UNDERFLOW, x);
    }
  },

  GATE {
    @Override
    void loop(float[] x, int xAt, float[] y, int yAt, int n) {
      sigmoids(SHUT, x, xAt, y, yAt, n);
    }

    @Override
    float of(float x) {
      return sigmoid(SHUT, x);
    }
  },

  TANH {
    @Override
    void loop(float[] x, int xAt, float[] y, int yAt, int n) {
      FloatVector next = fromArray(FLOATS, x, xAt);
      for (int i = 0, last = n - LANES; i < n; i += LANES) {
        IntVector sign = next.reinterpretAsInts().and(Integer.MIN_VALUE);
        FloatVector v = next.add(next).abs();
        next = fromArray(FLOATS, x, xAt + Math.min(i + LANES, last));
        v = v.blend(SATURATION, v.compare(GT, SATURATION));
        FloatVector rounded = FMA ? v.fma(LOG2_E, ROUNDER) : v.mul(LOG2_E).add(ROUNDER);
        FloatVector k = rounded.sub(ROUNDER);
        FloatVector r = FMA ? k.fma(broadcast(FLOATS, -LN2), v) : v.sub(k.mul(LN2));
        FloatVector p =
            FMA
                ? r.fma(C5, C4)
                    .fma(r, broadcast(FLOATS, C3))
                    .fma(r, broadcast(FLOATS, C2))
                    .fma(r, broadcast(FLOATS, 1f))
                : r.mul(C5).add(C4).mul(r).add(C3).mul(r).add(C2).mul(r).add(1f);
        FloatVector power =
            rounded.reinterpretAsInts().lanewise(LSHL, FRACTION_BITS).reinterpretAsFloats();
        FloatVector m =
            FMA ? p.fma(r.mul(power), power.sub(1f)) : p.mul(r.mul(power)).add(power.sub(1f));
        m.div(m.add(2f))
            .reinterpretAsInts()
            .or(sign)
            .reinterpretAsFloats()
            .intoArray(y, yAt + Math.min(i, last));
      }
    }

    @Override
    float of(float x) {
      float v = Math.min(Math.abs(x + x), SATURATION);
      float rounded = fma(v, LOG2_E, ROUNDER);
      float r = fma(rounded - ROUNDER, -LN2, v);
      float power = powerOfTwo(rounded);
      float m = fma(fma(fma(fma(fma(r, C5, C4), r, C3), r, C2), r, 1), r * power, power - 1);
      return Math.copySign(m / (m + 2), x);
    }
  },

  /** Writes x as 2ᵏ·m with m between √½ and √2, and ln m as 2 atanh((m − 1) / (m + 1)). */
  LOG {
    @Override
    void loop(float[] x, int xAt, float[] y, int yAt, int n) {
      FloatVector next = fromArray(FLOATS, x, xAt);
      for (int i = 0, last = n - LANES; i < n; i += LANES) {
        FloatVector v = next;
        next = fromArray(FLOATS, x, xAt + Math.min(i + LANES, last));
        VectorMask<Float> subnormal = v.lt(Float.MIN_NORMAL);
        IntVector bits = v.blend(v.mul(0x1p23f), subnormal).reinterpretAsInts();
        IntVector exponent = bits.sub(SQRT_HALF_BITS).lanewise(ASHR, FRACTION_BITS);
        FloatVector m = bits.sub(exponent.lanewise(LSHL, FRACTION_BITS)).reinterpretAsFloats();
        FloatVector k =
            exponent
                .add(ROUNDER_BITS)
                .reinterpretAsFloats()
                .sub(broadcast(FLOATS, ROUNDER).blend(ROUNDER + 23, subnormal));
        FloatVector s = m.sub(1f).div(m.add(1f));
        FloatVector q = s.mul(s);
        FloatVector p =
            FMA
                ? q.fma(2f / 9, 2f / 7)
                    .fma(q, broadcast(FLOATS, 2f / 5))
                    .fma(q, broadcast(FLOATS, 2f / 3))
                    .fma(q, broadcast(FLOATS, 2f))
                : q.mul(2f / 9).add(2f / 7).mul(q).add(2f / 5).mul(q).add(2f / 3).mul(q).add(2f);
        v.blend(p.mul(s).add(k.mul(LN2)), v.lt(Float.POSITIVE_INFINITY))
            .blend(Float.NEGATIVE_INFINITY, v.eq(0f))
            .blend(Float.NaN, v.lt(0f))
            .intoArray(y, yAt + Math.min(i, last));
      }
    }

    @Override
    float of(float x) {
      if (!(x > 0 && x < Float.POSITIVE_INFINITY)) {
        return (float) Math.log(x);
      }
      boolean subnormal = x < Float.MIN_NORMAL;
      int bits = Float.floatToRawIntBits(subnormal ? x * 0x1p23f : x);
      int exponent = (bits - SQRT_HALF_BITS) >> FRACTION_BITS;
      float m = Float.intBitsToFloat(bits - (exponent << FRACTION_BITS));
      float s = (m - 1) / (m + 1);
      float q = s * s;
      float p = fma(fma(fma(fma(q, 2f / 9, 2f / 7), q, 2f / 5), q, 2f / 3), q, 2);
      return p * s + (subnormal ? exponent - 23 : exponent) * LN2;
    }
  };

  private static final int SQRT_HALF_BITS = Float.floatToRawIntBits((float) Math.sqrt(0.5));
  private static final int ROUNDER_BITS = Float.floatToRawIntBits(ROUNDER);
  private static final float LN2 = LN2_HIGH + LN2_LOW;

  /** Here both powers of 2 are 0, which gives 0 without the slow path of an underflow. */
  private static final float ZERO_POWERS = -176;

  /** The sigmoid is s / (s + s·e⁻ˣ) with this s, so that s·e⁻ˣ is finite until the result is 0. */
  private static final float SCALE = 0x1p-32f;

  private static final float SCALED_ROUNDER = ROUNDER - 32;

  /** Here the scaled power of 2 is infinite, and so the sigmoid is 0. */
  private static final float INFINITE_POWER = -111;

  /** Computes a run of at least one vector. */
  abstract void loop(float[] x, int xAt, float[] y, int yAt, int n);

  /** Computes one element, to the same bits as a lane, for short runs and a cold JVM. */
  abstract float of(float x);

  final void apply(float[] x, int xAt, float[] y, int yAt, int n) {
    if (n >= LANES && Rehearsals.EXPONENTIALS.isOver()) {
      loop(x, xAt, y, yAt, n);
    } else {
      oneByOne(x, xAt, y, yAt, n);
    }
  }

  private void oneByOne(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = of(x[xAt + i]);
    }
  }

  private static void sigmoids(float cutoff, float[] x, int xAt, float[] y, int yAt, int n) {
    FloatVector one = broadcast(FLOATS, 1f);
    FloatVector scale = broadcast(FLOATS, SCALE);
    FloatVector next = fromArray(FLOATS, x, xAt);
    for (int i = 0, last = n - LANES; i < n; i += LANES) {
      FloatVector v = next;
      next = fromArray(FLOATS, x, xAt + Math.min(i + LANES, last));
      v = v.blend(INFINITE_POWER, v.lt(cutoff)).blend(SATURATION, v.compare(GT, SATURATION));
      // The series is that of e⁻ʳ, for r = x + k ln 2.
      FloatVector rounded =
          FMA ? v.fma(-LOG2_E, SCALED_ROUNDER) : v.mul(-LOG2_E).add(SCALED_ROUNDER);
      FloatVector k = rounded.sub(SCALED_ROUNDER);
      FloatVector r =
          FMA ? k.fma(broadcast(FLOATS, LN2), v) : k.mul(LN2_HIGH).add(v).add(k.mul(LN2_LOW));
      FloatVector p =
          FMA
              ? r.fma(-C5, C4)
                  .fma(r, broadcast(FLOATS, -C3))
                  .fma(r, broadcast(FLOATS, C2))
                  .fma(r, broadcast(FLOATS, -1f))
                  .fma(r, one)
              : r.mul(-C5).add(C4).mul(r).sub(C3).mul(r).add(C2).mul(r).sub(one).mul(r).add(one);
      FloatVector power =
          rounded.reinterpretAsInts().lanewise(LSHL, FRACTION_BITS).reinterpretAsFloats();
      scale
          .div(FMA ? p.fma(power, scale) : p.mul(power).add(scale))
          .intoArray(y, yAt + Math.min(i, last));
    }
  }

  private static float sigmoid(float cutoff, float x) {
    float v = x < cutoff ? INFINITE_POWER : x > SATURATION ? SATURATION : x;
    float rounded = fma(v, -LOG2_E, SCALED_ROUNDER);
    float k = rounded - SCALED_ROUNDER;
    float r = FMA ? Math.fma(k, LN2, v) : k * LN2_HIGH + v + k * LN2_LOW;
    float p = fma(fma(fma(fma(fma(r, -C5, C4), r, -C3), r, C2), r, -1), r, 1);
    return SCALE / fma(p, powerOfTwo(rounded), SCALE);
  }

  private static float fma(float a, float b, float c) {
    return FMA ? Math.fma(a, b, c) : a * b + c;
  }
}
