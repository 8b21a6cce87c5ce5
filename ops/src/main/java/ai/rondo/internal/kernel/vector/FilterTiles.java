package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.FilterBank.BUNDLE;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.VectorSpecies;

/**
 * The register tiles of a convolution: a bundle of filters by some vectors of positions. Each adds
 * the taps from {@code tap} up to {@code end} to y, or to the bias if they are the first.
 *
 * <p>The two digits in a sum's name are its filter and its vector. The rows of y are {@code n}
 * apart. Filters beyond those that are {@code used} share the last used row, and store there before
 * its own filter does.
 */
final class FilterTiles {
  private static final VectorSpecies<Float> F = Species.FLOATS;
  private static final int L = Species.LANES;

  private FilterTiles() {}

  /** The tile for 32 registers. */
  static void fourVectors(
      int[] offsets,
      int tap,
      int end,
      int used,
      float[] w,
      int wAt,
      float[] bias,
      int biasAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt,
      int n) {
    int f1 = Math.min(1, used - 1);
    int f2 = Math.min(2, used - 1);
    int f3 = used - 1;
    var y00 = tap > 0 ? fromArray(F, y, yAt) : broadcast(F, bias[biasAt]);
    var y01 = tap > 0 ? fromArray(F, y, yAt + L) : y00;
    var y02 = tap > 0 ? fromArray(F, y, yAt + 2 * L) : y00;
    var y03 = tap > 0 ? fromArray(F, y, yAt + 3 * L) : y00;
    var y10 = tap > 0 ? fromArray(F, y, yAt + f1 * n) : broadcast(F, bias[biasAt + f1]);
    var y11 = tap > 0 ? fromArray(F, y, yAt + f1 * n + L) : y10;
    var y12 = tap > 0 ? fromArray(F, y, yAt + f1 * n + 2 * L) : y10;
    var y13 = tap > 0 ? fromArray(F, y, yAt + f1 * n + 3 * L) : y10;
    var y20 = tap > 0 ? fromArray(F, y, yAt + f2 * n) : broadcast(F, bias[biasAt + f2]);
    var y21 = tap > 0 ? fromArray(F, y, yAt + f2 * n + L) : y20;
    var y22 = tap > 0 ? fromArray(F, y, yAt + f2 * n + 2 * L) : y20;
    var y23 = tap > 0 ? fromArray(F, y, yAt + f2 * n + 3 * L) : y20;
    var y30 = tap > 0 ? fromArray(F, y, yAt + f3 * n) : broadcast(F, bias[biasAt + f3]);
    var y31 = tap > 0 ? fromArray(F, y, yAt + f3 * n + L) : y30;
    var y32 = tap > 0 ? fromArray(F, y, yAt + f3 * n + 2 * L) : y30;
    var y33 = tap > 0 ? fromArray(F, y, yAt + f3 * n + 3 * L) : y30;
    for (int k = tap; k < end; k++) {
      int from = xAt + offsets[k];
      int at = wAt + BUNDLE * k;
      var x0 = fromArray(F, x, from);
      var x1 = fromArray(F, x, from + L);
      var x2 = fromArray(F, x, from + 2 * L);
      var x3 = fromArray(F, x, from + 3 * L);
      var w0 = broadcast(F, w[at]);
      y00 = w0.fma(x0, y00);
      y01 = w0.fma(x1, y01);
      y02 = w0.fma(x2, y02);
      y03 = w0.fma(x3, y03);
      var w1 = broadcast(F, w[at + 1]);
      y10 = w1.fma(x0, y10);
      y11 = w1.fma(x1, y11);
      y12 = w1.fma(x2, y12);
      y13 = w1.fma(x3, y13);
      var w2 = broadcast(F, w[at + 2]);
      y20 = w2.fma(x0, y20);
      y21 = w2.fma(x1, y21);
      y22 = w2.fma(x2, y22);
      y23 = w2.fma(x3, y23);
      var w3 = broadcast(F, w[at + 3]);
      y30 = w3.fma(x0, y30);
      y31 = w3.fma(x1, y31);
      y32 = w3.fma(x2, y32);
      y33 = w3.fma(x3, y33);
    }
    y30.intoArray(y, yAt + f3 * n);
    y31.intoArray(y, yAt + f3 * n + L);
    y32.intoArray(y, yAt + f3 * n + 2 * L);
    y33.intoArray(y, yAt + f3 * n + 3 * L);
    y20.intoArray(y, yAt + f2 * n);
    y21.intoArray(y, yAt + f2 * n + L);
    y22.intoArray(y, yAt + f2 * n + 2 * L);
    y23.intoArray(y, yAt + f2 * n + 3 * L);
    y10.intoArray(y, yAt + f1 * n);
    y11.intoArray(y, yAt + f1 * n + L);
    y12.intoArray(y, yAt + f1 * n + 2 * L);
    y13.intoArray(y, yAt + f1 * n + 3 * L);
    y00.intoArray(y, yAt);
    y01.intoArray(y, yAt + L);
    y02.intoArray(y, yAt + 2 * L);
    y03.intoArray(y, yAt + 3 * L);
  }

  /**
   * The tile for 16 registers. The compiler keeps all four weights in registers, so a tile of three
   * vectors would spill sums to memory.
   */
  static void twoVectors(
      int[] offsets,
      int tap,
      int end,
      int used,
      float[] w,
      int wAt,
      float[] bias,
      int biasAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt,
      int n) {
    int f1 = Math.min(1, used - 1);
    int f2 = Math.min(2, used - 1);
    int f3 = used - 1;
    var y00 = tap > 0 ? fromArray(F, y, yAt) : broadcast(F, bias[biasAt]);
    var y01 = tap > 0 ? fromArray(F, y, yAt + L) : y00;
    var y10 = tap > 0 ? fromArray(F, y, yAt + f1 * n) : broadcast(F, bias[biasAt + f1]);
    var y11 = tap > 0 ? fromArray(F, y, yAt + f1 * n + L) : y10;
    var y20 = tap > 0 ? fromArray(F, y, yAt + f2 * n) : broadcast(F, bias[biasAt + f2]);
    var y21 = tap > 0 ? fromArray(F, y, yAt + f2 * n + L) : y20;
    var y30 = tap > 0 ? fromArray(F, y, yAt + f3 * n) : broadcast(F, bias[biasAt + f3]);
    var y31 = tap > 0 ? fromArray(F, y, yAt + f3 * n + L) : y30;
    for (int k = tap; k < end; k++) {
      int from = xAt + offsets[k];
      int at = wAt + BUNDLE * k;
      var x0 = fromArray(F, x, from);
      var x1 = fromArray(F, x, from + L);
      var w0 = broadcast(F, w[at]);
      y00 = w0.fma(x0, y00);
      y01 = w0.fma(x1, y01);
      var w1 = broadcast(F, w[at + 1]);
      y10 = w1.fma(x0, y10);
      y11 = w1.fma(x1, y11);
      var w2 = broadcast(F, w[at + 2]);
      y20 = w2.fma(x0, y20);
      y21 = w2.fma(x1, y21);
      var w3 = broadcast(F, w[at + 3]);
      y30 = w3.fma(x0, y30);
      y31 = w3.fma(x1, y31);
    }
    y30.intoArray(y, yAt + f3 * n);
    y31.intoArray(y, yAt + f3 * n + L);
    y20.intoArray(y, yAt + f2 * n);
    y21.intoArray(y, yAt + f2 * n + L);
    y10.intoArray(y, yAt + f1 * n);
    y11.intoArray(y, yAt + f1 * n + L);
    y00.intoArray(y, yAt);
    y01.intoArray(y, yAt + L);
  }

  /** The tile for the end of a row. */
  static void oneVector(
      int[] offsets,
      int tap,
      int end,
      int used,
      float[] w,
      int wAt,
      float[] bias,
      int biasAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt,
      int n) {
    int f1 = Math.min(1, used - 1);
    int f2 = Math.min(2, used - 1);
    int f3 = used - 1;
    var y00 = tap > 0 ? fromArray(F, y, yAt) : broadcast(F, bias[biasAt]);
    var y10 = tap > 0 ? fromArray(F, y, yAt + f1 * n) : broadcast(F, bias[biasAt + f1]);
    var y20 = tap > 0 ? fromArray(F, y, yAt + f2 * n) : broadcast(F, bias[biasAt + f2]);
    var y30 = tap > 0 ? fromArray(F, y, yAt + f3 * n) : broadcast(F, bias[biasAt + f3]);
    for (int k = tap; k < end; k++) {
      int from = xAt + offsets[k];
      int at = wAt + BUNDLE * k;
      var x0 = fromArray(F, x, from);
      var w0 = broadcast(F, w[at]);
      y00 = w0.fma(x0, y00);
      var w1 = broadcast(F, w[at + 1]);
      y10 = w1.fma(x0, y10);
      var w2 = broadcast(F, w[at + 2]);
      y20 = w2.fma(x0, y20);
      var w3 = broadcast(F, w[at + 3]);
      y30 = w3.fma(x0, y30);
    }
    y30.intoArray(y, yAt + f3 * n);
    y20.intoArray(y, yAt + f2 * n);
    y10.intoArray(y, yAt + f1 * n);
    y00.intoArray(y, yAt);
  }
}
