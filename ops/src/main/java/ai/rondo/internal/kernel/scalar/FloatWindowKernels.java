package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Stencil;
import java.util.Arrays;

/** The window kernels for floats in plain Java, with the sums of two positions in registers. */
public class FloatWindowKernels extends PlainWindowKernels<float[]> {
  @Override
  public int lanes() {
    return 2;
  }

  @Override
  public final void correlate(
      Stencil stencil,
      int n,
      FilterBank bank,
      int first,
      int count,
      float[] w,
      float[] bias,
      float[] x,
      int xAt,
      float[] y,
      int yAt,
      int yRow) {
    int[] offsets = stencil.offsets();
    int filters = bank.filters();
    int group = first / filters % bank.groups();
    int stride = bank.depth() * bank.width();
    for (int row = 0, filter = first % filters; row < count; filter = 0) {
      int some = Math.min(count - row, filters - filter);
      int wAt = bank.start(group, filter);
      int biasAt = group * filters + filter;
      if (filters == 1) {
        single(offsets, n, w, wAt, bias, biasAt, x, xAt, y, yAt + row * yRow);
      } else {
        bundles(offsets, n, some, w, wAt, stride, bias, biasAt, x, xAt, y, yAt + row * yRow, yRow);
      }
      row += some;
      group = group + 1 == bank.groups() ? 0 : group + 1;
      xAt += stencil.groupSize();
    }
  }

  /** Computes the row of a filter that is alone in its group. */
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

  /** Computes the rows of consecutive filters of one group, whose bundles are a stride apart. */
  protected void bundles(
      int[] offsets,
      int n,
      int count,
      float[] w,
      int wAt,
      int stride,
      float[] bias,
      int biasAt,
      float[] x,
      int xAt,
      float[] y,
      int yAt,
      int yRow) {
    for (int f = 0; f < count; f += FilterBank.BUNDLE, wAt += stride) {
      int used = Math.min(FilterBank.BUNDLE, count - f);
      bundle(offsets, n, used, w, wAt, bias, biasAt + f, x, xAt, y, yAt + f * yRow, yRow);
    }
  }

  /**
   * Computes the rows of the first {@code used} filters of a bundle. The sum y21 belongs to filter
   * 2 and position 1. A filter beyond those that are used shares the last used filter's row, and is
   * stored first so that it is overwritten. As a static method it compiles to slower code on JDK
   * 17.
   */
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
      int yAt,
      int yRow) {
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
      y[to + f3 * yRow] = y30;
      y[to + f3 * yRow + 1] = y31;
      y[to + f2 * yRow] = y20;
      y[to + f2 * yRow + 1] = y21;
      y[to + f1 * yRow] = y10;
      y[to + f1 * yRow + 1] = y11;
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
