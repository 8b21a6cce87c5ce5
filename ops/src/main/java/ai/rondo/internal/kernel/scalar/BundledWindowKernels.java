package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WindowKernels;

/**
 * The walk over planes, groups and bundles that the window kernels in Java share.
 *
 * @param <A> {@code float[]} or {@code double[]}
 */
abstract class BundledWindowKernels<A> implements WindowKernels<A> {
  /** Computes the row of a filter that is alone in its group. */
  protected abstract void single(
      int[] offsets, int n, A w, int wAt, A bias, int biasAt, A x, int xAt, A y, int yAt);

  /** Computes the rows of the first {@code used} filters of a bundle. */
  protected abstract void bundle(
      int[] offsets, int n, int used, A w, int wAt, A bias, int biasAt, A x, int xAt, A y, int yAt);

  /** Computes the rows of consecutive filters of one group, whose bundles are a stride apart. */
  protected void bundles(
      int[] offsets,
      int n,
      int count,
      A w,
      int wAt,
      int stride,
      A bias,
      int biasAt,
      A x,
      int xAt,
      A y,
      int yAt) {
    for (int f = 0; f < count; f += FilterBank.BUNDLE, wAt += stride) {
      int used = Math.min(FilterBank.BUNDLE, count - f);
      bundle(offsets, n, used, w, wAt, bias, biasAt + f, x, xAt, y, yAt + f * n);
    }
  }

  /** Computes one run of {@link #largest}. */
  protected abstract void largestOfRun(
      int[] offsets, A x, int from, int step, A y, int to, int count);

  @Override
  public final void largest(
      Segments runs, int[] offsets, int planes, A x, int xAt, int xPlane, A y, int yAt) {
    int[] table = runs.table();
    for (int plane = 0; plane < planes; plane++) {
      int from = xAt + plane * xPlane;
      int to = yAt + plane * runs.targetPlane();
      for (int r = 0; r < runs.end(); r += Segments.FIELDS) {
        largestOfRun(offsets, x, from + table[r], runs.step(), y, to + table[r + 1], table[r + 2]);
      }
    }
  }

  @Override
  public void copy(Segments runs, int planes, A x, int xAt, A y, int yAt) {
    int[] table = runs.table();
    for (int plane = 0; plane < planes; plane++) {
      int from = xAt + plane * runs.sourcePlane();
      int to = yAt + plane * runs.targetPlane();
      for (int r = 0; r < runs.end(); r += Segments.FIELDS) {
        Runs.copy(x, from + table[r], runs.step(), y, to + table[r + 1], 1, table[r + 2]);
      }
    }
  }

  @Override
  public final void correlate(
      Stencil stencil,
      int n,
      FilterBank bank,
      int first,
      int count,
      A w,
      A bias,
      A x,
      int xAt,
      A y,
      int yAt) {
    int[] offsets = stencil.offsets();
    int filters = bank.filters();
    int group = first / filters % bank.groups();
    int stride = bank.depth() * bank.width();
    for (int row = 0, filter = first % filters; row < count; filter = 0) {
      int some = Math.min(count - row, filters - filter);
      int wAt = bank.start(group, filter);
      int biasAt = group * filters + filter;
      if (filters == 1) {
        single(offsets, n, w, wAt, bias, biasAt, x, xAt, y, yAt + row * n);
      } else {
        bundles(offsets, n, some, w, wAt, stride, bias, biasAt, x, xAt, y, yAt + row * n);
      }
      row += some;
      group = group + 1 == bank.groups() ? 0 : group + 1;
      xAt += stencil.groupSize();
    }
  }
}
