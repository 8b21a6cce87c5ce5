package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Runs;
import java.util.Arrays;

/** The window kernels for doubles, a tap at a time. */
public final class DoubleWindowKernels extends BundledWindowKernels<double[]> {
  @Override
  public int lanes() {
    return 1;
  }

  @Override
  protected void single(
      int[] offsets,
      int n,
      double[] w,
      int wAt,
      double[] bias,
      int biasAt,
      double[] x,
      int xAt,
      double[] y,
      int yAt) {
    row(offsets, n, w, wAt, 1, bias[biasAt], x, xAt, y, yAt);
  }

  @Override
  protected void bundle(
      int[] offsets,
      int n,
      int used,
      double[] w,
      int wAt,
      double[] bias,
      int biasAt,
      double[] x,
      int xAt,
      double[] y,
      int yAt) {
    for (int f = 0; f < used; f++) {
      row(offsets, n, w, wAt + f, FilterBank.BUNDLE, bias[biasAt + f], x, xAt, y, yAt + f * n);
    }
  }

  private static void row(
      int[] offsets,
      int n,
      double[] w,
      int wAt,
      int wStep,
      double bias,
      double[] x,
      int xAt,
      double[] y,
      int yAt) {
    Arrays.fill(y, yAt, yAt + n, bias);
    for (int k = 0; k < offsets.length; k++) {
      double weight = w[wAt + k * wStep];
      int from = xAt + offsets[k];
      for (int i = 0; i < n; i++) {
        y[yAt + i] += weight * x[from + i];
      }
    }
  }

  @Override
  protected void largestOfRun(
      int[] offsets, double[] x, int from, int step, double[] y, int to, int count) {
    Runs.copy(x, from + offsets[0], step, y, to, 1, count);
    for (int k = 1; k < offsets.length; k++) {
      int first = from + offsets[k];
      for (int i = 0; i < count; i++) {
        y[to + i] = Math.max(y[to + i], x[first + i * step]);
      }
    }
  }
}
