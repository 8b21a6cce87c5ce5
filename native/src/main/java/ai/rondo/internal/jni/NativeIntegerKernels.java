package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.DynamicRanges;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Scratch;
import org.jspecify.annotations.Nullable;

/** The native quantised product, with panels two vectors wide. */
record NativeIntegerKernels(int lanes, Pages pages, IntegerKernels java) implements IntegerKernels {
  @Override
  public int columnUnit() {
    return 2 * lanes;
  }

  @Override
  public ByteMultiplier multiplier(int rows, int depth, int columns, Scratch scratch) {
    return new NativeByteMultiplier(lanes, rows, depth, columns, scratch);
  }

  @Override
  public Region constantRoom(int words) {
    return NativeRegion.constant(pages, words);
  }

  @Override
  public void widen(DynamicRanges ranges, int rows, int n, Object x, int xAt, int xRow) {
    if (x instanceof float[]) {
      java.widen(ranges, rows, n, x, xAt, xRow);
      return;
    }
    for (long i = 0, height = NativeRegion.rowsPerCall(n); i < rows; i += height) {
      int down = (int) Math.min(height, rows - i);
      Tape tape = NativeRegion.begin(ranges.ends().get(), Tape.Kind.RANGES).put(down).put(n);
      write(tape.matrix(x, xAt + i * xRow, down, xRow, n, 1).put(xRow), ranges, i)
          .end((long) Tape.ELEMENT_WORK * down * n);
    }
  }

  /** Writes the C structure of the ranges from a row on, which is empty for none. */
  static Tape write(Tape tape, @Nullable DynamicRanges ranges, long firstRow) {
    if (ranges == null) {
      return tape.run(null, 0, 0).put(1).put(1).put(0);
    }
    if (ranges.count() < 1 || ranges.rowsEach() < 1 || firstRow < 0) {
      throw new IndexOutOfBoundsException("row " + firstRow + " has none of " + ranges);
    }
    return tape.run(ranges.ends().get(), 0, 2L * ranges.count())
        .put(ranges.count())
        .put(ranges.rowsEach())
        .put(Math.toIntExact(firstRow));
  }
}
