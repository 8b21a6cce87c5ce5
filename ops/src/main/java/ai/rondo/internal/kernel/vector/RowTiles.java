package ai.rondo.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.VectorSpecies;

/** The {@link Tiles} for a single row, which run across panels to keep their sums independent. */
final class RowTiles {
  private static final VectorSpecies<Float> F = Species.FLOATS;
  private static final int L = Species.LANES;
  private static final int PANEL = Tiles.PANEL;

  private RowTiles() {}

  /** One, two or four panels, by the width. */
  static void row(
      int width,
      int depth,
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      int next,
      float[] s,
      int sAt,
      float[] c,
      int cAt) {
    if (width == 4 * PANEL) {
      oneByEight(depth, a, aAt, b, bAt, next, s, sAt, c, cAt);
    } else if (width == 2 * PANEL) {
      oneByFour(depth, a, aAt, b, bAt, next, s, sAt, c, cAt);
    } else {
      oneByTwo(depth, a, aAt, b, bAt, s, sAt, c, cAt);
    }
  }

  /** Four panels: enough sums to hide the latency of a multiply-add. */
  static void oneByEight(
      int depth,
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      int next,
      float[] s,
      int sAt,
      float[] c,
      int cAt) {
    var c00 = fromArray(F, s, sAt);
    var c01 = fromArray(F, s, sAt + L);
    var c02 = fromArray(F, s, sAt + 2 * L);
    var c03 = fromArray(F, s, sAt + 3 * L);
    var c04 = fromArray(F, s, sAt + 4 * L);
    var c05 = fromArray(F, s, sAt + 5 * L);
    var c06 = fromArray(F, s, sAt + 6 * L);
    var c07 = fromArray(F, s, sAt + 7 * L);
    for (int k = 0; k < depth; k++) {
      var a0 = broadcast(F, a[aAt + k]);
      c00 = a0.fma(fromArray(F, b, bAt + k * PANEL), c00);
      c01 = a0.fma(fromArray(F, b, bAt + L + k * PANEL), c01);
      c02 = a0.fma(fromArray(F, b, bAt + next + k * PANEL), c02);
      c03 = a0.fma(fromArray(F, b, bAt + next + L + k * PANEL), c03);
      c04 = a0.fma(fromArray(F, b, bAt + 2 * next + k * PANEL), c04);
      c05 = a0.fma(fromArray(F, b, bAt + 2 * next + L + k * PANEL), c05);
      c06 = a0.fma(fromArray(F, b, bAt + 3 * next + k * PANEL), c06);
      c07 = a0.fma(fromArray(F, b, bAt + 3 * next + L + k * PANEL), c07);
    }
    c00.intoArray(c, cAt);
    c01.intoArray(c, cAt + L);
    c02.intoArray(c, cAt + 2 * L);
    c03.intoArray(c, cAt + 3 * L);
    c04.intoArray(c, cAt + 4 * L);
    c05.intoArray(c, cAt + 5 * L);
    c06.intoArray(c, cAt + 6 * L);
    c07.intoArray(c, cAt + 7 * L);
  }

  /** Two panels. */
  static void oneByFour(
      int depth,
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      int next,
      float[] s,
      int sAt,
      float[] c,
      int cAt) {
    var c00 = fromArray(F, s, sAt);
    var c01 = fromArray(F, s, sAt + L);
    var c02 = fromArray(F, s, sAt + 2 * L);
    var c03 = fromArray(F, s, sAt + 3 * L);
    for (int k = 0; k < depth; k++) {
      var a0 = broadcast(F, a[aAt + k]);
      c00 = a0.fma(fromArray(F, b, bAt + k * PANEL), c00);
      c01 = a0.fma(fromArray(F, b, bAt + L + k * PANEL), c01);
      c02 = a0.fma(fromArray(F, b, bAt + next + k * PANEL), c02);
      c03 = a0.fma(fromArray(F, b, bAt + next + L + k * PANEL), c03);
    }
    c00.intoArray(c, cAt);
    c01.intoArray(c, cAt + L);
    c02.intoArray(c, cAt + 2 * L);
    c03.intoArray(c, cAt + 3 * L);
  }

  /** One panel. */
  static void oneByTwo(
      int depth, float[] a, int aAt, float[] b, int bAt, float[] s, int sAt, float[] c, int cAt) {
    var c00 = fromArray(F, s, sAt);
    var c01 = fromArray(F, s, sAt + L);
    for (int k = 0; k < depth; k++) {
      var a0 = broadcast(F, a[aAt + k]);
      c00 = a0.fma(fromArray(F, b, bAt + k * PANEL), c00);
      c01 = a0.fma(fromArray(F, b, bAt + L + k * PANEL), c01);
    }
    c00.intoArray(c, cAt);
    c01.intoArray(c, cAt + L);
  }
}
