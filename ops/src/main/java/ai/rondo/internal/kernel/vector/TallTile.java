package ai.rondo.internal.kernel.vector;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.VectorSpecies;

/**
 * The register tile for many rows on AVX-512, written like the other {@link Tiles}. It reads a
 * third as much of b per sum as a tile of four rows.
 */
final class TallTile {
  static final int ROWS = 12;
  private static final VectorSpecies<Float> F = Species.FLOATS;
  private static final int L = Species.LANES;
  private static final int ROW = Stage.STRIDE;

  private TallTile() {}

  /** Twelve rows of one panel. A sum is named by its row, in hexadecimal, and its vector. */
  static void twelveByTwo(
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
    var c50 = fromArray(F, s, sAt + 5 * sStride);
    var c51 = fromArray(F, s, sAt + 5 * sStride + L);
    var c60 = fromArray(F, s, sAt + 6 * sStride);
    var c61 = fromArray(F, s, sAt + 6 * sStride + L);
    var c70 = fromArray(F, s, sAt + 7 * sStride);
    var c71 = fromArray(F, s, sAt + 7 * sStride + L);
    var c80 = fromArray(F, s, sAt + 8 * sStride);
    var c81 = fromArray(F, s, sAt + 8 * sStride + L);
    var c90 = fromArray(F, s, sAt + 9 * sStride);
    var c91 = fromArray(F, s, sAt + 9 * sStride + L);
    var ca0 = fromArray(F, s, sAt + 10 * sStride);
    var ca1 = fromArray(F, s, sAt + 10 * sStride + L);
    var cb0 = fromArray(F, s, sAt + 11 * sStride);
    var cb1 = fromArray(F, s, sAt + 11 * sStride + L);
    for (int k = aAt; k < aAt + depth; k++) {
      int at = bAt + (k - aAt) * Tiles.PANEL;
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
      var a4 = broadcast(F, a[k + 4 * ROW]);
      c40 = a4.fma(b0, c40);
      c41 = a4.fma(b1, c41);
      var a5 = broadcast(F, a[k + 5 * ROW]);
      c50 = a5.fma(b0, c50);
      c51 = a5.fma(b1, c51);
      var a6 = broadcast(F, a[k + 6 * ROW]);
      c60 = a6.fma(b0, c60);
      c61 = a6.fma(b1, c61);
      var a7 = broadcast(F, a[k + 7 * ROW]);
      c70 = a7.fma(b0, c70);
      c71 = a7.fma(b1, c71);
      var a8 = broadcast(F, a[k + 8 * ROW]);
      c80 = a8.fma(b0, c80);
      c81 = a8.fma(b1, c81);
      var a9 = broadcast(F, a[k + 9 * ROW]);
      c90 = a9.fma(b0, c90);
      c91 = a9.fma(b1, c91);
      var aa = broadcast(F, a[k + 10 * ROW]);
      ca0 = aa.fma(b0, ca0);
      ca1 = aa.fma(b1, ca1);
      var ab = broadcast(F, a[k + 11 * ROW]);
      cb0 = ab.fma(b0, cb0);
      cb1 = ab.fma(b1, cb1);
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
    c50.intoArray(c, cAt + 5 * cStride);
    c51.intoArray(c, cAt + 5 * cStride + L);
    c60.intoArray(c, cAt + 6 * cStride);
    c61.intoArray(c, cAt + 6 * cStride + L);
    c70.intoArray(c, cAt + 7 * cStride);
    c71.intoArray(c, cAt + 7 * cStride + L);
    c80.intoArray(c, cAt + 8 * cStride);
    c81.intoArray(c, cAt + 8 * cStride + L);
    c90.intoArray(c, cAt + 9 * cStride);
    c91.intoArray(c, cAt + 9 * cStride + L);
    ca0.intoArray(c, cAt + 10 * cStride);
    ca1.intoArray(c, cAt + 10 * cStride + L);
    cb0.intoArray(c, cAt + 11 * cStride);
    cb1.intoArray(c, cAt + 11 * cStride + L);
  }
}
