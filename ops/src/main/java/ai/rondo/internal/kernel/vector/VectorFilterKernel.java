package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static ai.rondo.internal.kernel.vector.Species.fma;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import ai.rondo.internal.kernel.scalar.ScalarFilterKernel;

/**
 * The sliding sum for floats, with its sums in registers. The last vectors overlap earlier ones.
 */
public final class VectorFilterKernel extends ScalarFilterKernel {
  @Override
  public void apply(
      int taps,
      int[] weights,
      int[] offsets,
      double bias,
      Object w,
      int wAt,
      Object x,
      int xAt,
      Object y,
      int yAt,
      int n) {
    if (n < LANES) {
      super.apply(taps, weights, offsets, bias, w, wAt, x, xAt, y, yAt, n);
      return;
    }
    int i = 0;
    for (; i + 5 * LANES <= n; i += 5 * LANES) {
      fiveVectors(
          taps,
          weights,
          offsets,
          (float) bias,
          (float[]) w,
          wAt,
          (float[]) x,
          xAt + i,
          (float[]) y,
          yAt + i);
    }
    for (; i < n; i += 3 * LANES) {
      int at = Math.min(i, n - LANES);
      threeVectors(
          taps,
          weights,
          offsets,
          (float) bias,
          (float[]) w,
          wAt,
          (float[]) x,
          xAt + at,
          (float[]) y,
          yAt + at,
          n - LANES - at);
    }
  }

  private static void fiveVectors(
      int taps,
      int[] weights,
      int[] offsets,
      float bias,
      float[] w,
      int wAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt) {
    var y0 = broadcast(FLOATS, bias);
    var y1 = y0;
    var y2 = y0;
    var y3 = y0;
    var y4 = y0;
    for (int t = 0; t < taps; t++) {
      var weight = broadcast(FLOATS, w[wAt + weights[t]]);
      int from = xAt + offsets[t];
      y0 = fma(weight, fromArray(FLOATS, x, from), y0);
      y1 = fma(weight, fromArray(FLOATS, x, from + LANES), y1);
      y2 = fma(weight, fromArray(FLOATS, x, from + 2 * LANES), y2);
      y3 = fma(weight, fromArray(FLOATS, x, from + 3 * LANES), y3);
      y4 = fma(weight, fromArray(FLOATS, x, from + 4 * LANES), y4);
    }
    y0.intoArray(y, yAt);
    y1.intoArray(y, yAt + LANES);
    y2.intoArray(y, yAt + 2 * LANES);
    y3.intoArray(y, yAt + 3 * LANES);
    y4.intoArray(y, yAt + 4 * LANES);
  }

  /** Computes three vectors of y, of which none starts after {@code last}. */
  private static void threeVectors(
      int taps,
      int[] weights,
      int[] offsets,
      float bias,
      float[] w,
      int wAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt,
      int last) {
    int at1 = Math.min(LANES, last);
    int at2 = Math.min(2 * LANES, last);
    var y0 = broadcast(FLOATS, bias);
    var y1 = y0;
    var y2 = y0;
    for (int t = 0; t < taps; t++) {
      var weight = broadcast(FLOATS, w[wAt + weights[t]]);
      int from = xAt + offsets[t];
      y0 = fma(weight, fromArray(FLOATS, x, from), y0);
      y1 = fma(weight, fromArray(FLOATS, x, from + at1), y1);
      y2 = fma(weight, fromArray(FLOATS, x, from + at2), y2);
    }
    y0.intoArray(y, yAt);
    y1.intoArray(y, yAt + at1);
    y2.intoArray(y, yAt + at2);
  }
}
