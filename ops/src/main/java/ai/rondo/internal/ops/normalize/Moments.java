package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.kernel.ArrayKernels;

/**
 * The mean and variance of a group of elements, taken in two passes so that a large mean costs no
 * precision.
 */
final class Moments {
  private final ArrayKernels<Object> kernels;
  private double mean;
  private double variance;

  Moments(ArrayKernels<Object> kernels) {
    this.kernels = kernels;
  }

  /** Measures one run of x, and writes its deviations from the mean to the same place in y. */
  void center(Object x, Object y, int at, int length) {
    center(x, y, at, length, 1, 0);
  }

  /** Does likewise for a group of several runs, whose starts are {@code stride} apart. */
  void center(Object x, Object y, int at, int length, int runs, int stride) {
    double count = (double) runs * length;
    double sum = 0;
    for (int run = 0; run < runs; run++) {
      sum += kernels.sum(x, at + run * stride, length);
    }
    mean = sum / count;
    double squares = 0;
    for (int run = 0, start = at; run < runs; run++, start += stride) {
      kernels.affine(1, -mean, x, start, y, start, length);
      squares += kernels.dot(y, start, y, start, length);
    }
    variance = squares / count;
  }

  /** Measures one run of x as if its mean were zero. */
  void aroundZero(Object x, int at, int length) {
    mean = 0;
    variance = kernels.dot(x, at, x, at, length) / length;
  }

  double mean() {
    return mean;
  }

  double variance() {
    return variance;
  }

  double inverseDeviation(double epsilon) {
    return 1 / Math.sqrt(variance + epsilon);
  }
}
