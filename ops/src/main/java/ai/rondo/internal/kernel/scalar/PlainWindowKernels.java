package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.WindowKernels;

/**
 * The walk over planes and runs that the window kernels in Java share.
 *
 * @param <A> {@code float[]} or {@code double[]}
 */
abstract class PlainWindowKernels<A> implements WindowKernels<A> {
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
}
