package ai.rondo.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.VectorSpecies;

/**
 * Register tiles, named rows by vectors. Each computes c = s + a·b with its sums in registers.
 *
 * <p>A panel of b is two vectors wide, and the one after it starts {@code next} floats on. A tile
 * of three rows or more reads a from the {@link Stage}. Given a {@code last} row one short of its
 * height, it computes that row twice, and so covers two heights.
 *
 * <p>They are written out because the compiler boxes a vector that is in an array or passes through
 * a helper that it didn't inline. Small changes can halve their speed: measure on each JDK.
 */
final class Tiles {
  static final int PANEL = 2 * Species.LANES;
  private static final VectorSpecies<Float> F = Species.FLOATS;
  private static final int L = Species.LANES;
  private static final int ROW = Stage.STRIDE;

  private Tiles() {}

  /** Three or four rows of two panels, for processors with 32 registers. */
  static void fourByFour(
      int last,
      int depth,
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      int next,
      float[] s,
      int sAt,
      int sStride,
      float[] c,
      int cAt,
      int cStride) {
    var c00 = fromArray(F, s, sAt);
    var c01 = fromArray(F, s, sAt + L);
    var c02 = fromArray(F, s, sAt + 2 * L);
    var c03 = fromArray(F, s, sAt + 3 * L);
    var c10 = fromArray(F, s, sAt + sStride);
    var c11 = fromArray(F, s, sAt + sStride + L);
    var c12 = fromArray(F, s, sAt + sStride + 2 * L);
    var c13 = fromArray(F, s, sAt + sStride + 3 * L);
    var c20 = fromArray(F, s, sAt + 2 * sStride);
    var c21 = fromArray(F, s, sAt + 2 * sStride + L);
    var c22 = fromArray(F, s, sAt + 2 * sStride + 2 * L);
    var c23 = fromArray(F, s, sAt + 2 * sStride + 3 * L);
    var c30 = fromArray(F, s, sAt + last * sStride);
    var c31 = fromArray(F, s, sAt + last * sStride + L);
    var c32 = fromArray(F, s, sAt + last * sStride + 2 * L);
    var c33 = fromArray(F, s, sAt + last * sStride + 3 * L);
    for (int k = 0; k < depth; k++) {
      var b0 = fromArray(F, b, bAt + k * PANEL);
      var b1 = fromArray(F, b, bAt + L + k * PANEL);
      var b2 = fromArray(F, b, bAt + next + k * PANEL);
      var b3 = fromArray(F, b, bAt + next + L + k * PANEL);
      var a0 = broadcast(F, a[aAt + k]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      c02 = a0.fma(b2, c02);
      c03 = a0.fma(b3, c03);
      var a1 = broadcast(F, a[aAt + ROW + k]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      c12 = a1.fma(b2, c12);
      c13 = a1.fma(b3, c13);
      var a2 = broadcast(F, a[aAt + 2 * ROW + k]);
      c20 = a2.fma(b0, c20);
      c21 = a2.fma(b1, c21);
      c22 = a2.fma(b2, c22);
      c23 = a2.fma(b3, c23);
      var a3 = broadcast(F, a[aAt + 3 * ROW + k]);
      c30 = a3.fma(b0, c30);
      c31 = a3.fma(b1, c31);
      c32 = a3.fma(b2, c32);
      c33 = a3.fma(b3, c33);
    }
    c00.intoArray(c, cAt);
    c01.intoArray(c, cAt + L);
    c02.intoArray(c, cAt + 2 * L);
    c03.intoArray(c, cAt + 3 * L);
    c10.intoArray(c, cAt + cStride);
    c11.intoArray(c, cAt + cStride + L);
    c12.intoArray(c, cAt + cStride + 2 * L);
    c13.intoArray(c, cAt + cStride + 3 * L);
    c20.intoArray(c, cAt + 2 * cStride);
    c21.intoArray(c, cAt + 2 * cStride + L);
    c22.intoArray(c, cAt + 2 * cStride + 2 * L);
    c23.intoArray(c, cAt + 2 * cStride + 3 * L);
    c30.intoArray(c, cAt + last * cStride);
    c31.intoArray(c, cAt + last * cStride + L);
    c32.intoArray(c, cAt + last * cStride + 2 * L);
    c33.intoArray(c, cAt + last * cStride + 3 * L);
  }

  /**
   * Five or six rows of one panel: twelve sums, the most that 16 registers hold.
   *
   * <p>The loop counts along b, which leaves a bounds check on a inside it. That check keeps the
   * loads of b ahead of the broadcasts; without it the compiler reorders them and spills two sums.
   */
  static void sixByTwo(
      int last,
      int depth,
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      float[] s,
      int sAt,
      int sStride,
      float[] c,
      int cAt,
      int cStride) {
    var c00 = fromArray(F, s, sAt);
    var c01 = fromArray(F, s, sAt + L);
    var c10 = fromArray(F, s, sAt + sStride);
    var c11 = fromArray(F, s, sAt + sStride + L);
    var c20 = fromArray(F, s, sAt + 2 * sStride);
    var c21 = fromArray(F, s, sAt + 2 * sStride + L);
    var c30 = fromArray(F, s, sAt + 3 * sStride);
    var c31 = fromArray(F, s, sAt + 3 * sStride + L);
    var c40 = fromArray(F, s, sAt + 4 * sStride);
    var c41 = fromArray(F, s, sAt + 4 * sStride + L);
    var c50 = fromArray(F, s, sAt + last * sStride);
    var c51 = fromArray(F, s, sAt + last * sStride + L);
    for (int end = bAt + depth * PANEL; bAt < end; bAt += PANEL, aAt++) {
      var b0 = fromArray(F, b, bAt);
      var b1 = fromArray(F, b, bAt + L);
      var a0 = broadcast(F, a[aAt]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      var a1 = broadcast(F, a[aAt + ROW]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      var a2 = broadcast(F, a[aAt + 2 * ROW]);
      c20 = a2.fma(b0, c20);
      c21 = a2.fma(b1, c21);
      var a3 = broadcast(F, a[aAt + 3 * ROW]);
      c30 = a3.fma(b0, c30);
      c31 = a3.fma(b1, c31);
      var a4 = broadcast(F, a[aAt + 4 * ROW]);
      c40 = a4.fma(b0, c40);
      c41 = a4.fma(b1, c41);
      var a5 = broadcast(F, a[aAt + 5 * ROW]);
      c50 = a5.fma(b0, c50);
      c51 = a5.fma(b1, c51);
    }
    c00.intoArray(c, cAt);
    c01.intoArray(c, cAt + L);
    c10.intoArray(c, cAt + cStride);
    c11.intoArray(c, cAt + cStride + L);
    c20.intoArray(c, cAt + 2 * cStride);
    c21.intoArray(c, cAt + 2 * cStride + L);
    c30.intoArray(c, cAt + 3 * cStride);
    c31.intoArray(c, cAt + 3 * cStride + L);
    c40.intoArray(c, cAt + 4 * cStride);
    c41.intoArray(c, cAt + 4 * cStride + L);
    c50.intoArray(c, cAt + last * cStride);
    c51.intoArray(c, cAt + last * cStride + L);
  }

  /** Three or four rows of one panel. */
  static void fourByTwo(
      int last,
      int depth,
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      float[] s,
      int sAt,
      int sStride,
      float[] c,
      int cAt,
      int cStride) {
    var c00 = fromArray(F, s, sAt);
    var c01 = fromArray(F, s, sAt + L);
    var c10 = fromArray(F, s, sAt + sStride);
    var c11 = fromArray(F, s, sAt + sStride + L);
    var c20 = fromArray(F, s, sAt + 2 * sStride);
    var c21 = fromArray(F, s, sAt + 2 * sStride + L);
    var c30 = fromArray(F, s, sAt + last * sStride);
    var c31 = fromArray(F, s, sAt + last * sStride + L);
    for (int k = aAt; k < aAt + depth; k++) {
      int at = bAt + (k - aAt) * PANEL;
      var b0 = fromArray(F, b, at);
      var b1 = fromArray(F, b, at + L);
      var a0 = broadcast(F, a[k]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      var a1 = broadcast(F, a[k + ROW]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      var a2 = broadcast(F, a[k + 2 * ROW]);
      c20 = a2.fma(b0, c20);
      c21 = a2.fma(b1, c21);
      var a3 = broadcast(F, a[k + 3 * ROW]);
      c30 = a3.fma(b0, c30);
      c31 = a3.fma(b1, c31);
    }
    c00.intoArray(c, cAt);
    c01.intoArray(c, cAt + L);
    c10.intoArray(c, cAt + cStride);
    c11.intoArray(c, cAt + cStride + L);
    c20.intoArray(c, cAt + 2 * cStride);
    c21.intoArray(c, cAt + 2 * cStride + L);
    c30.intoArray(c, cAt + last * cStride);
    c31.intoArray(c, cAt + last * cStride + L);
  }

  /** Two rows of two panels. */
  static void twoByFour(
      int depth,
      float[] a,
      int aAt,
      int aStride,
      float[] b,
      int bAt,
      int next,
      float[] s,
      int sAt,
      int sStride,
      float[] c,
      int cAt,
      int cStride) {
    var c00 = fromArray(F, s, sAt);
    var c01 = fromArray(F, s, sAt + L);
    var c02 = fromArray(F, s, sAt + 2 * L);
    var c03 = fromArray(F, s, sAt + 3 * L);
    var c10 = fromArray(F, s, sAt + sStride);
    var c11 = fromArray(F, s, sAt + sStride + L);
    var c12 = fromArray(F, s, sAt + sStride + 2 * L);
    var c13 = fromArray(F, s, sAt + sStride + 3 * L);
    for (int k = 0; k < depth; k++) {
      var b0 = fromArray(F, b, bAt + k * PANEL);
      var b1 = fromArray(F, b, bAt + L + k * PANEL);
      var b2 = fromArray(F, b, bAt + next + k * PANEL);
      var b3 = fromArray(F, b, bAt + next + L + k * PANEL);
      var a0 = broadcast(F, a[aAt + k]);
      c00 = a0.fma(b0, c00);
      c01 = a0.fma(b1, c01);
      c02 = a0.fma(b2, c02);
      c03 = a0.fma(b3, c03);
      var a1 = broadcast(F, a[aAt + aStride + k]);
      c10 = a1.fma(b0, c10);
      c11 = a1.fma(b1, c11);
      c12 = a1.fma(b2, c12);
      c13 = a1.fma(b3, c13);
    }
    c00.intoArray(c, cAt);
    c01.intoArray(c, cAt + L);
    c02.intoArray(c, cAt + 2 * L);
    c03.intoArray(c, cAt + 3 * L);
    c10.intoArray(c, cAt + cStride);
    c11.intoArray(c, cAt + cStride + L);
    c12.intoArray(c, cAt + cStride + 2 * L);
    c13.intoArray(c, cAt + cStride + 3 * L);
  }
}
