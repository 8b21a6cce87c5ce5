package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;

/**
 * The mean and variance of a group of elements, taken in two passes so that a large mean costs no
 * precision.
 */
final class Moments {
  private final ArrayKernels kernels;
  private double mean;
  private double variance;

  Moments(ArrayKernels kernels) {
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
      sum += kernels.fold(Fold.SUM, x, at + run * stride, length);
    }
    mean = sum / count;
    double squares = 0;
    for (int run = 0, start = at; run < runs; run++, start += stride) {
      kernels.map(Op.AFFINE, 1, -mean, x, start, y, start, length);
      squares += kernels.fold(Fold.DOT, y, start, length);
    }
    variance = squares / count;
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
