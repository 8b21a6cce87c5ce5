package ai.rondo.audio;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.function.IntUnaryOperator;

/**
 * How bytes hold a sample. The lowest byte comes first. An integer of n bits is divided by 2ⁿ⁻¹, as
 * it is where models are trained.
 *
 * @since 0.3.0
 */
public enum Encoding {
  /** G.711 µ-law, which RTP calls PCMU. */
  MU_LAW(1),
  /** G.711 A-law, which RTP calls PCMA. */
  A_LAW(1),
  /** Unsigned integers of 8 bits, with silence at 128. */
  PCM_8(1),
  /** Signed integers of 16 bits. */
  PCM_16(2),
  /** Signed integers of 24 bits, in 3 bytes. */
  PCM_24(3),
  /** Signed integers of 32 bits. */
  PCM_32(4),
  /** Floats from −1 to 1. */
  FLOAT_32(4),
  /** Doubles from −1 to 1. */
  FLOAT_64(8);

  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle FLOATS = view(float[].class);
  private static final VarHandle DOUBLES = view(double[].class);
  private static final float[] MU_LAW_LEVELS = levels(Encoding::muLaw);
  private static final float[] A_LAW_LEVELS = levels(Encoding::aLaw);
  private static final float[] PCM_8_LEVELS = levels(code -> (code - 128) << 8);

  private final int bytes;

  Encoding(int bytes) {
    this.bytes = bytes;
  }

  /** Returns the number of bytes in a sample. */
  public int bytes() {
    return bytes;
  }

  /** Decodes samples that start at {@code at} and lie {@code stride} bytes apart. */
  void decode(byte[] from, int at, int stride, float[] to, int offset, int count) {
    switch (this) {
      case MU_LAW, A_LAW, PCM_8 -> {
        float[] levels =
            this == MU_LAW ? MU_LAW_LEVELS : this == A_LAW ? A_LAW_LEVELS : PCM_8_LEVELS;
        for (int i = 0; i < count; i++, at += stride) {
          to[offset + i] = levels[from[at] & 0xFF];
        }
      }
      case PCM_16 -> {
        for (int i = 0; i < count; i++, at += stride) {
          to[offset + i] = (short) SHORTS.get(from, at) * 0x1p-15f;
        }
      }
      case PCM_24 -> {
        for (int i = 0; i < count; i++, at += stride) {
          to[offset + i] = ((short) SHORTS.get(from, at + 1) << 8 | (from[at] & 0xFF)) * 0x1p-23f;
        }
      }
      case PCM_32 -> {
        for (int i = 0; i < count; i++, at += stride) {
          to[offset + i] = (int) INTS.get(from, at) * 0x1p-31f;
        }
      }
      case FLOAT_32 -> {
        for (int i = 0; i < count; i++, at += stride) {
          to[offset + i] = (float) FLOATS.get(from, at);
        }
      }
      case FLOAT_64 -> {
        for (int i = 0; i < count; i++, at += stride) {
          to[offset + i] = (float) (double) DOUBLES.get(from, at);
        }
      }
    }
  }

  /** Returns whether a sample can be infinite or NaN. */
  boolean isFloatingPoint() {
    return this == FLOAT_32 || this == FLOAT_64;
  }

  /** A code is a sign, an exponent of 3 bits and a mantissa of 4, all inverted. */
  private static int muLaw(int code) {
    int bits = ~code;
    int size = (((bits & 15) * 8 + 132) << (bits >> 4 & 7)) - 132;
    return (bits & 128) == 0 ? size : -size;
  }

  /** As in µ-law, but every other bit is inverted, and the lowest two exponents share a scale. */
  private static int aLaw(int code) {
    int bits = code ^ 0x55;
    int exponent = bits >> 4 & 7;
    int mantissa = (bits & 15) * 16 + 8;
    int size = exponent == 0 ? mantissa : (mantissa + 256) << (exponent - 1);
    return (bits & 128) == 0 ? -size : size;
  }

  private static float[] levels(IntUnaryOperator toSixteenBits) {
    float[] levels = new float[256];
    for (int code = 0; code < levels.length; code++) {
      levels[code] = toSixteenBits.applyAsInt(code) * 0x1p-15f;
    }
    return levels;
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }
}
