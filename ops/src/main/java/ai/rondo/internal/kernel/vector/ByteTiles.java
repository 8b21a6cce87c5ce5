package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.ByteMatrix.QUAD;
import static ai.rondo.internal.kernel.ByteMultiplier.ROUNDER;
import static jdk.incubator.vector.VectorOperators.I2F;
import static jdk.incubator.vector.VectorOperators.LSHR;

import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/** The inner loops of the quantised product, which read a quad of bytes as one int lane. */
final class ByteTiles {
  private static final VectorSpecies<Float> F = Species.FLOATS;
  private static final VectorSpecies<Byte> BYTES = F.withLanes(byte.class);
  private static final int L = Species.LANES;
  private static final int PANEL = Tiles.PANEL;

  private ByteTiles() {}

  /** Widens so many rows of a panel of bytes, a multiple of four, to a panel of floats. */
  static void widen(int depth, byte[] b, int bAt, float[] panel, int at) {
    for (int k = 0; k < depth; k += QUAD, bAt += QUAD * PANEL, at += QUAD * PANEL) {
      widenQuads(b, bAt, panel, at);
      widenQuads(b, bAt + QUAD * L, panel, at + L);
    }
  }

  private static void widenQuads(byte[] b, int bAt, float[] panel, int at) {
    IntVector quads = ByteVector.fromArray(BYTES, b, bAt).reinterpretAsInts();
    ((FloatVector) quads.and(0xFF).convert(I2F, 0)).intoArray(panel, at);
    ((FloatVector) quads.lanewise(LSHR, 8).and(0xFF).convert(I2F, 0)).intoArray(panel, at + PANEL);
    ((FloatVector) quads.lanewise(LSHR, 16).and(0xFF).convert(I2F, 0))
        .intoArray(panel, at + 2 * PANEL);
    ((FloatVector) quads.lanewise(LSHR, 24).convert(I2F, 0)).intoArray(panel, at + 3 * PANEL);
  }

  /**
   * Multiplies one row by one vector's columns, straight from their bytes. The two middle bytes of
   * a quad are not shifted down; their sums are scaled instead, which is as exact.
   */
  static void row(int depth, float[] a, int aAt, byte[] b, int bAt, float[] c, int cAt) {
    FloatVector c0 = FloatVector.zero(F);
    FloatVector c1 = c0;
    FloatVector c2 = c0;
    FloatVector c3 = c0;
    for (int k = 0; k < depth; k += QUAD) {
      IntVector quads = ByteVector.fromArray(BYTES, b, bAt + k * PANEL).reinterpretAsInts();
      c0 =
          ((FloatVector) quads.and(0xFF).convert(I2F, 0))
              .fma(FloatVector.broadcast(F, a[aAt + k]), c0);
      c1 =
          ((FloatVector) quads.and(0xFF00).convert(I2F, 0))
              .fma(FloatVector.broadcast(F, a[aAt + k + 1]), c1);
      c2 =
          ((FloatVector) quads.and(0xFF0000).convert(I2F, 0))
              .fma(FloatVector.broadcast(F, a[aAt + k + 2]), c2);
      c3 =
          ((FloatVector) quads.lanewise(LSHR, 24).convert(I2F, 0))
              .fma(FloatVector.broadcast(F, a[aAt + k + 3]), c3);
    }
    c0.add(c1.mul(0x1p-8f)).add(c2.mul(0x1p-16f)).add(c3).intoArray(c, cAt);
  }

  /** Quantises whole vectors of x, less the zero point, and returns how many elements that was. */
  static int quantize(float scale, int zero, float[] x, int xAt, float[] y, int yAt, int n) {
    int k = 0;
    for (; k + L <= n; k += L) {
      FloatVector v = FloatVector.fromArray(F, x, xAt + k).div(scale);
      v.max((float) -zero).min(255f - zero).add(ROUNDER).sub(ROUNDER).intoArray(y, yAt + k);
    }
    return k;
  }
}
