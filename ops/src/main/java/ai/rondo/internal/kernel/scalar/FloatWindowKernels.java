package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Runs;
import java.util.Arrays;

/** The window kernels for floats in plain Java, with the sums of two positions in registers. */
public class FloatWindowKernels extends BundledWindowKernels<float[]> {
  @Override
  public int lanes() {
    return 2;
  }

  @Override
  protected void single(
      int[] offsets,
      int n,
      float[] w,
      int wAt,
      float[] bias,
      int biasAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt) {
    Arrays.fill(y, yAt, yAt + n, bias[biasAt]);
    for (int k = 0; k < offsets.length; k++) {
      float weight = w[wAt + k];
      int from = xAt + offsets[k];
      for (int i = 0; i < n; i++) {
        y[yAt + i] += weight * x[from + i];
      }
    }
  }

  /**
   * The sum y21 belongs to filter 2 and position 1. A filter beyond those that are used shares the
   * last used filter's row, and is stored first so that it is overwritten.
   */
  @Override
  protected void bundle(
      int[] offsets,
      int n,
      int used,
      float[] w,
      int wAt,
      float[] bias,
      int biasAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt) {
    int f1 = Math.min(1, used - 1);
    int f2 = Math.min(2, used - 1);
    int f3 = used - 1;
    for (int i = 0; i < n; i += 2) {
      float y00 = bias[biasAt];
      float y10 = bias[biasAt + f1];
      float y20 = bias[biasAt + f2];
      float y30 = bias[biasAt + f3];
      float y01 = y00;
      float y11 = y10;
      float y21 = y20;
      float y31 = y30;
      for (int k = 0; k < offsets.length; k++) {
        int at = wAt + FilterBank.BUNDLE * k;
        float x0 = x[xAt + i + offsets[k]];
        float x1 = x[xAt + i + offsets[k] + 1];
        y00 += w[at] * x0;
        y01 += w[at] * x1;
        y10 += w[at + 1] * x0;
        y11 += w[at + 1] * x1;
        y20 += w[at + 2] * x0;
        y21 += w[at + 2] * x1;
        y30 += w[at + 3] * x0;
        y31 += w[at + 3] * x1;
      }
      int to = yAt + i;
      y[to + f3 * n] = y30;
      y[to + f3 * n + 1] = y31;
      y[to + f2 * n] = y20;
      y[to + f2 * n + 1] = y21;
      y[to + f1 * n] = y10;
      y[to + f1 * n + 1] = y11;
      y[to] = y00;
      y[to + 1] = y01;
    }
  }

  @Override
  protected void largestOfRun(
      int[] offsets, float[] x, int from, int step, float[] y, int to, int count) {
    Runs.copy(x, from + offsets[0], step, y, to, 1, count);
    for (int k = 1; k < offsets.length; k++) {
      int first = from + offsets[k];
      for (int i = 0; i < count; i++) {
        y[to + i] = Math.max(y[to + i], x[first + i * step]);
      }
    }
  }
}
