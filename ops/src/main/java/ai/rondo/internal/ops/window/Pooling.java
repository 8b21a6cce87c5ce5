package ai.rondo.internal.ops.window;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * A MaxPool that a convolution applies as it stores its results. Its windows lie side by side, with
 * no padding. A size of 1 on every axis stores the results as they are.
 */
final class Pooling {
  static final Pooling NONE = new Pooling(new long[0]);

  private final long[] sizes;

  /** Takes a positive size for each of the convolution's axes, or none at all. */
  Pooling(long[] sizes) {
    this.sizes = sizes;
  }

  boolean isNone() {
    return sizes.length == 0;
  }

  int size(int axis) {
    return isNone() ? 1 : (int) sizes[axis];
  }

  /** Returns the pool's window over the positions of a convolution's. */
  Window over(Window convolution) {
    Axis[] axes = new Axis[convolution.rank()];
    for (int i = 0; i < axes.length; i++) {
      int results = convolution.axis(i).output();
      if (!isNone() && results < size(i)) {
        throw new InvalidDataException(
            String.format(
                "the result has %s elements on axis %s, expected at least the window of the MaxPool"
                    + " after it, which is %s",
                results, i + 2, Arrays.toString(sizes)));
      }
      axes[i] = new Axis(results, size(i), size(i), 1, 0, 0, results / size(i));
    }
    return new Window(axes);
  }

  /**
   * Returns a convolution's window without the last positions, which fill no window of the pool.
   */
  Window used(Window convolution) {
    Window used = convolution;
    for (int i = 0; i < sizes.length; i++) {
      Axis axis = convolution.axis(i);
      used = used.withAxis(i, axis.withOutput(axis.output() - axis.output() % size(i)));
    }
    return used;
  }

  /** Returns where the elements of one window lie, given the distance between them on each axis. */
  int[] offsets(int[] pitches) {
    int[] box = new int[pitches.length];
    Arrays.setAll(box, this::size);
    int[] offsets = new int[Shapes.size(box)];
    for (int tap = 0; tap < offsets.length; tap++) {
      offsets[tap] = Dimensions.offset(tap, box, pitches);
    }
    return offsets;
  }

  /** Stores runs of results, whose windows have these offsets. */
  static void store(
      WindowKernels<Object> kernels,
      Segments runs,
      int[] offsets,
      int planes,
      Object results,
      int at,
      Object y,
      int yAt) {
    if (offsets.length == 1) {
      kernels.copy(runs, planes, results, at, y, yAt);
    } else {
      kernels.largest(runs, offsets, planes, results, at, runs.sourcePlane(), y, yAt);
    }
  }
}
