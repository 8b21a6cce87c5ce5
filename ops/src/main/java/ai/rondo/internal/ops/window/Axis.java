package ai.rondo.internal.ops.window;

import ai.rondo.internal.ops.layout.Dimensions;

/**
 * How a window slides along one spatial axis. Tap {@code t} of position {@code p} reads the element
 * {@code p * stride + t * dilation - before}, which is padding unless it lies in the input.
 *
 * @param before the padding before the input; if negative, so many elements are passed over
 * @param after the padding after the input
 */
record Axis(int input, int kernel, int stride, int dilation, long before, long after, int output) {
  /** Returns the index that a tap reads. */
  long source(int position, int tap) {
    return (long) position * stride + (long) tap * dilation - before;
  }

  /** Returns a position's first tap that is not before the input. */
  int firstTap(int position) {
    return stepsBelow(-source(position, 0), dilation, kernel);
  }

  /** Returns a position's first tap that is after the input, or the kernel's size. */
  int endTap(int position) {
    return stepsBelow(input - source(position, 0), dilation, kernel);
  }

  /** Returns how many of a position's taps lie in the input or its padding. */
  int paddedTaps(int position) {
    return stepsBelow(input + after - source(position, 0), dilation, kernel);
  }

  /** Returns the first position at which a tap is not before the input. */
  int firstPosition(int tap) {
    return stepsBelow(-source(0, tap), stride, output);
  }

  /** Returns the first position at which a tap is after the input, or the output's size. */
  int endPosition(int tap) {
    return stepsBelow(input - source(0, tap), stride, output);
  }

  /** Returns a tap before which all see only padding, at every position. */
  int firstLiveTap() {
    return Math.min(firstTap(output - 1), kernel - 1);
  }

  /** Returns a tap after which all see only padding, at every position. */
  int lastLiveTap() {
    return Math.max(endTap(0) - 1, 0);
  }

  /** Returns this axis with only the taps from {@code first} to {@code last}. */
  Axis withTaps(int first, int last) {
    return new Axis(input, last + 1 - first, stride, dilation, -source(0, first), after, output);
  }

  Axis withOutput(int positions) {
    return new Axis(input, kernel, stride, dilation, before, after, positions);
  }

  /** Returns this axis, of stride 1, joined with one of n elements along which nothing slides. */
  Axis joining(int n) {
    return new Axis(input * n, kernel, 1, dilation * n, before * n, after * n, output * n);
  }

  /** Returns after how many taps the window reads the same elements again, at other positions. */
  int period() {
    return period(stride, dilation);
  }

  static int period(int stride, int dilation) {
    return stride / Dimensions.greatestCommonDivisor(stride, dilation);
  }

  /** Returns by how many positions a tap is ahead of the one a {@link #period} before it. */
  int periodShift() {
    return dilation / (stride / period());
  }

  /** Returns whether the output's elements are the input's, one for one. */
  boolean isIdentity() {
    return kernel == 1 && stride == 1 && before == 0 && input == output;
  }

  /** Counts the multiples of a step, from zero, that are below a bound, up to a limit. */
  static int stepsBelow(long bound, int step, int limit) {
    if (bound <= 0) {
      return 0;
    }
    return bound > (limit - 1L) * step
        ? limit
        : (int) (step == 1 ? bound : (bound + step - 1) / step);
  }
}
