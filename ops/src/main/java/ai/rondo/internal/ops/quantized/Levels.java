package ai.rondo.internal.ops.quantized;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.tensor.ElementType;

/** The integers that a quantised type has, from the lowest to the highest. */
record Levels(int lowest, int highest) {
  /** The bits of a float's fraction. */
  private static final int FRACTION = 0x7FFFFF;

  static Levels of(ElementType type) {
    return switch (type) {
      case INT8 -> new Levels(Byte.MIN_VALUE, Byte.MAX_VALUE);
      case UINT8 -> new Levels(0, 0xFF);
      case INT16 -> new Levels(Short.MIN_VALUE, Short.MAX_VALUE);
      case UINT16 -> new Levels(0, 0xFFFF);
      case FLOAT, DOUBLE, FLOAT16, BFLOAT16, INT32, INT64, BOOL, STRING ->
          throw new UnsupportedModelException(
              "the quantised type is " + type + ", expected int8, uint8, int16 or uint16");
    };
  }

  /** Rounds x / scale half to even, adds the zero point and clamps. NaN gives the lowest level. */
  int round(float quotient, int zero) {
    // A number clamps as its bits do, and integers are clamped without a branch. The last term
    // overflows for a NaN with no sign, so that it ends up below the range like any other NaN.
    int bits = Float.floatToRawIntBits(quotient + ByteMultiplier.ROUNDER) + FRACTION;
    int origin = Float.floatToRawIntBits(ByteMultiplier.ROUNDER) + FRACTION - zero;
    return Math.min(Math.max(bits, origin + lowest), origin + highest) - origin;
  }

  /** Quantises a run of floats that are already divided by their scale, and overwrites them. */
  void roundRun(float[] quotients, int zero, Buffer y, int at, int n) {
    if (y.array() instanceof byte[] bytes) {
      // This loop is compiled to vector instructions, which the one that makes bytes is not.
      float low = (float) (lowest - zero);
      float high = (float) (highest - zero);
      for (int i = at; i < at + n; i++) {
        quotients[i] = Math.min(Math.max(quotients[i], low), high) + ByteMultiplier.ROUNDER;
      }
      for (int i = at; i < at + n; i++) {
        float level = quotients[i];
        bytes[i] = (byte) (Float.isNaN(level) ? lowest : Float.floatToRawIntBits(level) + zero);
      }
    } else {
      quantize(quotients, at, 1, 1, zero, y, at, n);
    }
  }

  /** Quantises {@code n} floats that lie {@code step} apart into a run of Y. */
  void quantize(float[] x, int from, int step, float scale, int zero, Buffer y, int to, int n) {
    if (y.array() instanceof byte[] bytes) {
      for (int i = 0; i < n; i++) {
        bytes[to + i] = (byte) round(x[from + i * step] / scale, zero);
      }
    } else {
      long[] longs = y.longs();
      for (int i = 0; i < n; i++) {
        longs[to + i] = round(x[from + i * step] / scale, zero);
      }
    }
  }
}
