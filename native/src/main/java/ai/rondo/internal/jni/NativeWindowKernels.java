package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WindowKernels;
import java.util.Objects;

/**
 * Checks the calls of window.c. Its callers work on blocks that stay cached, so calls are short.
 */
final class NativeWindowKernels implements WindowKernels<float[]> {
  private final int lanes;
  private final WindowKernels<float[]> java;

  NativeWindowKernels(Library library, WindowKernels<float[]> java) {
    this.lanes = library.width();
    this.java = java;
  }

  @Override
  public int lanes() {
    return lanes;
  }

  @Override
  public void copy(Segments runs, int planes, float[] x, int xAt, float[] y, int yAt) {
    if (runs.end() == 0 || runs.targetEnd() > Ranges.CALL_ELEMENTS) {
      java.copy(runs, planes, x, xAt, y, yAt);
      return;
    }
    int xPlane = runs.sourcePlane();
    int yPlane = runs.targetPlane();
    Ranges.checkMatrix(x.length, xAt, planes, xPlane, runs.sourceEnd(), 1);
    Ranges.checkMatrix(y.length, yAt, planes, yPlane, runs.targetEnd(), 1);
    int count = runs.end() / Segments.FIELDS;
    for (int plane = 0, some; plane < planes; plane += some) {
      some = Math.min(planes - plane, Ranges.CALL_ELEMENTS / runs.targetEnd());
      int from = xAt + plane * xPlane;
      copy(
          runs.table(), count, runs.step(), some, x, from, xPlane, y, yAt + plane * yPlane, yPlane);
    }
  }

  private static native void copy(
      int[] table,
      int count,
      int step,
      int planes,
      float[] x,
      int xAt,
      int xPlane,
      float[] y,
      int yAt,
      int yPlane);

  @Override
  public void correlate(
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
      int yAt) {
    int taps = stencil.offsets().length;
    int filters = bank.filters();
    if (first < 0 || filters < 1 || bank.groups() < 1 || first % filters % FilterBank.BUNDLE != 0) {
      throw new IndexOutOfBoundsException("filter " + first + " starts no bundle of " + bank);
    }
    Objects.checkFromIndexSize(bank.skipped(), taps, bank.depth());
    Ranges.checkRun(bias.length, 0, (long) bank.groups() * filters);
    Ranges.checkRun(w.length, 0, bank.size());
    int groups = (int) ((first % filters + (long) count + filters - 1) / filters);
    Ranges.checkWholeVectors(n, lanes);
    Ranges.checkMatrix(y.length, yAt, count, n, n, 1);
    if (taps > 0) {
      int read = Math.addExact(stencil.reach(), n);
      Ranges.checkMatrix(x.length, xAt, groups, stencil.groupSize(), read, 1);
    }
    correlate(
        stencil.offsets(),
        taps,
        stencil.groupSize(),
        n,
        bank.groups(),
        filters,
        bank.depth(),
        bank.skipped(),
        first,
        count,
        w,
        bias,
        x,
        xAt,
        y,
        yAt);
  }

  private static native void correlate(
      int[] offsets,
      int taps,
      int groupSize,
      int n,
      int groups,
      int filters,
      int depth,
      int skipped,
      int first,
      int count,
      float[] w,
      float[] bias,
      float[] x,
      int xAt,
      float[] y,
      int yAt);

  @Override
  public void largest(
      Segments runs,
      int[] offsets,
      int planes,
      float[] x,
      int xAt,
      int xPlane,
      float[] y,
      int yAt) {
    if (runs.end() == 0) {
      return;
    }
    Objects.checkIndex(0, offsets.length);
    for (int offset : offsets) {
      Ranges.checkMatrix(x.length, (long) xAt + offset, planes, xPlane, runs.sourceEnd(), 1);
    }
    int yPlane = runs.targetPlane();
    Ranges.checkMatrix(y.length, yAt, planes, yPlane, runs.targetEnd(), 1);
    int count = runs.end() / Segments.FIELDS;
    largest(
        runs.table(),
        count,
        runs.step(),
        offsets,
        offsets.length,
        planes,
        x,
        xAt,
        xPlane,
        y,
        yAt,
        yPlane);
  }

  private static native void largest(
      int[] table,
      int count,
      int step,
      int[] offsets,
      int taps,
      int planes,
      float[] x,
      int xAt,
      int xPlane,
      float[] y,
      int yAt,
      int yPlane);
}
