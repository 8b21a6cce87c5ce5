package ai.rondo.internal.ops.window;

import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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

  int[] inputShape(int batch, int channels) {
    int[] shape = outputShape(batch, channels);
    for (int i = 0; i < axes.length; i++) {
      shape[i + 2] = axes[i].input();
    }
    return shape;
  }

  int taps() {
    int[] kernel = new int[axes.length];
    Arrays.setAll(kernel, i -> axes[i].kernel());
    return Shapes.size(kernel);
  }

  /** Returns how many elements of the input each further position reads that no other did. */
  double phases() {
    double phases = 1;
    for (Axis axis : axes) {
      phases *= Math.min(axis.period(), axis.kernel());
    }
    return phases;
  }

  Window withAxis(int index, Axis axis) {
    Axis[] changed = axes.clone();
    changed[index] = axis;
    return new Window(changed);
  }

  /**
   * Returns the same window with fewer and longer lines. Axes of one element go, and an axis along
   * which nothing slides joins the one before it, unless that has a stride.
   */
  Window simplified() {
    List<Axis> kept = new ArrayList<>();
    for (Axis axis : axes) {
      int size = axis.input();
      Axis outer = kept.isEmpty() ? null : kept.get(kept.size() - 1);
      if (axis.isIdentity() && size == 1) {
        continue;
      }
      if (outer != null
          && axis.isIdentity()
          && size > 0
          && outer.stride() == 1
          && (long) size * Math.max(outer.dilation(), outer.input()) <= Shapes.MAX_SIZE) {
        kept.set(kept.size() - 1, outer.joining(size));
      } else {
        kept.add(axis);
      }
    }
    return kept.isEmpty() ? pointwise(1) : new Window(kept.toArray(new Axis[0]));
  }

  /** Returns a tap before which all see only padding, at every position. */
  int firstLiveTap() {
    int tap = 0;
    for (Axis axis : axes) {
      tap = tap * axis.kernel() + axis.firstLiveTap();
    }
    return tap;
  }

  /** Returns a tap after which all see only padding, at every position. */
  int lastLiveTap() {
    int tap = 0;
    for (Axis axis : axes) {
      tap = tap * axis.kernel() + axis.lastLiveTap();
    }
    return tap;
  }
}
