package ai.rondo.internal.ops.window;

import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * A window that slides over all spatial axes. Positions, taps and elements are numbered row-major.
 */
final class Window {
  private final Axis[] axes;
  private final int plane;
  private final int positions;

  Window(Axis... axes) {
    this.axes = axes;
    int[] inputs = new int[axes.length];
    for (int i = 0; i < axes.length; i++) {
      inputs[i] = axes[i].input();
    }
    plane = Shapes.size(inputs);
    positions = Shapes.size(outputShape(1, 1));
  }

  /** Returns a window of one tap, on planes of this many elements. */
  static Window pointwise(int plane) {
    return new Window(new Axis(plane, 1, 1, 1, 0, 0, plane));
  }

  int rank() {
    return axes.length;
  }

  Axis axis(int index) {
    return axes[index];
  }

  /** Returns the axis along which a line of elements is contiguous. */
  Axis last() {
    return axes[axes.length - 1];
  }

  /** Returns the window over the other axes, whose elements and positions are whole lines. */
  Window lines() {
    return new Window(Arrays.copyOf(axes, axes.length - 1));
  }

  /** Returns the elements in one channel of the input. */
  int plane() {
    return plane;
  }

  /** Returns the elements in one channel of the output. */
  int positions() {
    return positions;
  }

  int[] outputShape(int batch, int channels) {
    int[] shape = new int[axes.length + 2];
    shape[0] = batch;
    shape[1] = channels;
    for (int i = 0; i < axes.length; i++) {
      shape[i + 2] = axes[i].output();
    }
    return shape;
  }

  boolean isPointwise() {
    for (Axis axis : axes) {
      if (!axis.isIdentity()) {
        return false;
      }
    }
    return true;
  }

  /** Returns a tap before which all see only padding, at every position. */
  int firstLiveTap() {
    int tap = 0;
    for (Axis axis : axes) {
      tap = tap * axis.kernel() + Math.min(axis.firstTap(axis.output() - 1), axis.kernel() - 1);
    }
    return tap;
  }

  /** Returns a tap after which all see only padding, at every position. */
  int lastLiveTap() {
    int tap = 0;
    for (Axis axis : axes) {
      tap = tap * axis.kernel() + Math.max(axis.endTap(0) - 1, 0);
    }
    return tap;
  }
}
