package ai.rondo.internal.kernel;

/**
 * The quantised matrix product of one back end. Its sums are those of int32 arithmetic: they never
 * saturate, and are the same on every back end.
 */
public interface IntegerKernels {
  /** Returns the number of columns that are computed together, a power of two. */
  int columnUnit();

  /** Returns a multiplier for one thread, for up to so many rows against matrices of one size. */
  ByteMultiplier multiplier(int rows, int depth, int columns, Scratch scratch);

  /**
   * Widens {@code range}, a lowest and a highest value around zero, to take in a run. NaN makes
   * both NaN.
   */
  default void widen(float[] range, float[] x, int at, int n) {
    float low = range[0];
    float high = range[1];
    for (int i = at; i < at + n; i++) {
      low = Math.min(low, x[i]);
      high = Math.max(high, x[i]);
    }
    range[0] = low;
    range[1] = high;
  }
}
