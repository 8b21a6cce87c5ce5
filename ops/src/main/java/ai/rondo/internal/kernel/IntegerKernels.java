package ai.rondo.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * The quantised matrix product of one back end. Its sums are those of int32 arithmetic: they never
 * saturate, and are the same on every back end.
 */
public interface IntegerKernels {
  /** Returns the number of columns that are computed together, a power of two. */
  int columnUnit();

  /** Returns a multiplier for one thread, for up to so many rows against matrices of one size. */
  ByteMultiplier multiplier(int rows, int depth, int columns, Scratch scratch);

  /** Returns memory off the heap for the packed weights, or null if these kernels read the heap. */
  default @Nullable Region constantRoom(int words) {
    return null;
  }

  /** Widens ranges to take in their rows, each of n floats. */
  default void widen(DynamicRanges ranges, int rows, int n, Object x, int xAt, int xRow) {
    for (int row = 0; row < rows; row++) {
      widen((float[]) ranges.ends().get(), ranges.at(row), (float[]) x, xAt + row * xRow, n);
    }
  }

  /**
   * Widens the range at {@code end}, a lowest and a highest value around zero, to take in a run.
   * NaN makes both NaN.
   */
  default void widen(float[] range, int end, float[] x, int at, int n) {
    float low = range[end];
    float high = range[end + 1];
    for (int i = at; i < at + n; i++) {
      low = Math.min(low, x[i]);
      high = Math.max(high, x[i]);
    }
    range[end] = low;
    range[end + 1] = high;
  }
}
