package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WindowKernels;
import java.util.Objects;

/**
 * Writes the commands of window.c. Its callers work on blocks that stay cached, so they are short.
 */
record NativeWindowKernels(int lanes) implements WindowKernels<Object> {
  private static final int[] IN_PLACE = {0};

  @Override
  public void copy(Segments runs, int planes, Object x, int xAt, Object y, int yAt) {
    largest(runs, IN_PLACE, planes, x, xAt, runs.sourcePlane(), y, yAt);
  }

  @Override
  public void largest(
      Segments runs, int[] offsets, int planes, Object x, int xAt, int xPlane, Object y, int yAt) {
    if (runs.end() == 0) {
      return;
    }
    Objects.checkIndex(0, offsets.length);
    int read = Math.addExact(Stencil.reachOf(offsets), runs.sourceEnd());
    int yPlane = runs.targetPlane();
    long work = (long) runs.targetEnd() * offsets.length;
    for (long plane = 0, most = NativeRegion.rowsPerCall(work); plane < planes; plane += most) {
      int some = (int) Math.min(most, planes - plane);
      NativeRegion.begin(y, Tape.Kind.SEGMENTS)
          .put(some)
          .put(runs.end() / Segments.FIELDS)
          .put(runs.step())
          .put(offsets.length)
          .matrix(x, xAt + plane * xPlane, some, xPlane, read, 1)
          .put(xPlane)
          .matrix(y, yAt + plane * yPlane, some, yPlane, runs.targetEnd(), 1)
          .put(yPlane)
          .put(offsets, offsets.length)
          .put(runs.table(), runs.end())
          .end(work * some * Tape.ELEMENT_WORK);
    }
  }

  @Override
  public void correlate(
      Stencil stencil,
      int n,
      FilterBank bank,
      int first,
      int count,
      Object w,
      Object bias,
      Object x,
      int xAt,
      Object y,
      int yAt,
      int yRow) {
    int taps = stencil.offsets().length;
    int filters = bank.filters();
    if (first < 0 || filters < 1 || bank.groups() < 1 || first % filters % FilterBank.BUNDLE != 0) {
      throw new IndexOutOfBoundsException("filter " + first + " starts no bundle of " + bank);
    }
    Objects.checkFromIndexSize(bank.skipped(), taps, bank.depth());
    checkWholeVectors(n, lanes);
    int read = taps == 0 ? 0 : Math.addExact(stencil.reach(), n);
    if (w instanceof PackedMatrix[] matrices) {
      for (int done = 0, group = 0, some; done < count; done += some, group++) {
        int filter = (first + done) % filters;
        int number = (first + done) / filters % bank.groups();
        some = Math.min(count - done, filters - filter);
        RoundedPanels panels = (RoundedPanels) matrices[number];
        Objects.checkFromIndexSize(filter, some, panels.columns());
        Objects.checkFromIndexSize(bank.skipped(), taps, panels.depth());
        Tape tape = NativeRegion.begin(y, Tape.Kind.PATCHES).put(taps).put(n).put(filter).put(some);
        panels
            .writeTo(tape, bank.skipped(), 0)
            .run(bias, (long) number * filters, filters)
            .run(x, xAt + (long) group * stencil.groupSize(), read)
            .matrix(y, yAt + (long) done * yRow, some, yRow, n, 1)
            .put(yRow)
            .put(stencil.offsets(), taps)
            .end((long) some * n * taps);
      }
      return;
    }
    int groups = (int) ((first % filters + (long) count + filters - 1) / filters);
    NativeRegion.begin(y, Tape.Kind.CORRELATE)
        .put(taps)
        .put(stencil.groupSize())
        .put(n)
        .put(bank.groups())
        .put(filters)
        .put(bank.depth())
        .put(bank.skipped())
        .put(first)
        .put(count)
        .run(w, 0, bank.size())
        .run(bias, 0, (long) bank.groups() * filters)
        .matrix(x, xAt, groups, stencil.groupSize(), read, 1)
        .matrix(y, yAt, count, yRow, n, 1)
        .put(yRow)
        .put(stencil.offsets(), taps)
        .end((long) count * n * taps);
  }

  /** Throws unless a run is whole vectors, as some kernels have no loop for the rest. */
  static void checkWholeVectors(int n, int lanes) {
    if (n < 0 || n % lanes != 0) {
      throw new IndexOutOfBoundsException("a run of " + n + " is not whole vectors of " + lanes);
    }
  }
}
