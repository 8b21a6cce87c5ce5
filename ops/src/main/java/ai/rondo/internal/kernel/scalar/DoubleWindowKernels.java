package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Stencil;
import java.util.Arrays;

/** The window kernels for doubles, a tap at a time. */
public final class DoubleWindowKernels extends PlainWindowKernels<double[]> {
  @Override
  public int lanes() {
    return 1;
  }

  @Override
  public void correlate(
      Stencil stencil,
      int n,
      FilterBank bank,
      int first,
      int count,
      double[] w,
      double[] bias,
      double[] x,
      int xAt,
      double[] y,
      int yAt,
      int yRow) {
    int[] offsets = stencil.offsets();
    int filters = bank.filters();
    for (int row = first, to = yAt; row < first + count; row++, to += yRow) {
      int group = row / filters % bank.groups();
      int filter = row % filters;
      int wAt = bank.start(group, filter) + filter % FilterBank.BUNDLE;
      int groupAt = xAt + (row / filters - first / filters) * stencil.groupSize();
      Arrays.fill(y, to, to + n, bias[group * filters + filter]);
      for (int k = 0; k < offsets.length; k++) {
        double weight = w[wAt + k * bank.width()];
        int from = groupAt + offsets[k];
        for (int i = 0; i < n; i++) {
          y[to + i] += weight * x[from + i];
        }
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
