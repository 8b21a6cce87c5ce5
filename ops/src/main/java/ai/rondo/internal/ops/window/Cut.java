package ai.rondo.internal.ops.window;

/**
 * How one axis of a window is cut into blocks of positions, and how a block's input is laid out.
 *
 * <p>The input is copied so that consecutive positions read consecutive elements. Taps that are a
 * {@code period} apart read the same copy, each {@code shift} elements after the one before. A
 * period as long as the kernel gives every tap a copy of its own.
 *
 * @param extent the positions in a block; the last block may have fewer
 */
record Cut(Axis axis, int extent, int period, int shift) {
  /** The cost of copying one element, measured in multiply-adds. */
  private static final double COPY_COST = 16;

  /**
   * Returns the cut that should be quickest.
   *
   * @param work the multiply-adds that each element of a copy costs if it lies between two lines'
   *     positions, where it is computed like them and then dropped
   */
  static Cut of(Axis axis, int extent, double work) {
    int period = Math.min(axis.period(), axis.kernel());
    int shift = axis.periodShift();
    int later = (axis.kernel() - 1) / period;
    double margin = later * (double) shift;
    double shared = (extent + margin) * period * COPY_COST + margin * work;
    double separate = (double) extent * axis.kernel() * COPY_COST;
    return shared <= separate
        ? new Cut(axis, extent, period, shift)
        : new Cut(axis, extent, axis.kernel(), 0);
  }

  int blocks() {
    return (axis.output() - 1) / extent + 1;
  }

  /** Returns how many elements of a copy lie beyond those that its first tap reads. */
  long margin(int copy) {
    return (axis.kernel() - 1 - copy) / period * (long) shift;
  }
}
