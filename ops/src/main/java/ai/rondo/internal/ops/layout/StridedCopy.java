package ai.rondo.internal.ops.layout;

import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Transposer;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Lanes;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;

/**
 * A planned copy of a box of elements between two arrays of the same storage, or two regions.
 * Transposing, slicing, repeating, padding and joining differ only in their strides.
 */
public final class StridedCopy {
  /** The width of the strips in which a large transpose moves, so that both ends stay cached. */
  private static final int BLOCK = 64;

  /** The fewest rows and columns that are worth a call to transpose. */
  private static final int SQUARE = 4;

  private record Axis(int count, int from, int to) {
    boolean isContiguous() {
      return from == 1 && to == 1;
    }
  }

  private static final Axis SINGLE = new Axis(1, 1, 1);

  private final Axis[] outer;
  private final Axis rows;
  private final Axis columns;

  /**
   * Plans a copy.
   *
   * @param box how many elements to copy along each axis
   * @param sourceStrides the distance between them in the source; may be zero or negative
   * @param targetStrides the distance between them in the target
   */
  public StridedCopy(int[] box, int[] sourceStrides, int[] targetStrides) {
    this(merged(axesOf(box, sourceStrides, targetStrides)));
  }

  private StridedCopy(List<Axis> axes) {
    columns = take(axes, innermost(axes));
    rows = take(axes, closest(axes));
    outer = axes.toArray(new Axis[0]);
  }

  /** Plans a copy into a dense array of the box's shape. */
  public static StridedCopy packing(int[] box, int[] sourceStrides) {
    return new StridedCopy(box, sourceStrides, Shapes.strides(box));
  }

  /** Plans a copy out of a dense array of the box's shape. */
  public static StridedCopy unpacking(int[] box, int[] targetStrides) {
    return new StridedCopy(box, Shapes.strides(box), targetStrides);
  }

  /** Declares an output as this copy of input 0 from an offset: a view, if nothing would move. */
  public Step toOutput(Call call, int output, int[] shape, int offset) {
    Buffer input = call.input(0);
    boolean oneRun = outer.length == 0 && rows.count == 1 && columns.isContiguous();
    if (oneRun && columns.count == input.size() && Shapes.size(shape) == input.size()) {
      call.view(output, input, shape);
      return Step.NONE;
    }
    return step(input, offset, call.output(output, input.type(), shape), 0);
  }

  /** Returns the step that runs this copy between two buffers. */
  public Step step(Buffer source, int from, Buffer target, int to) {
    return new Step() {
      @Override
      public void run() {
        StridedCopy.this.run(source.array(), from, target.array(), to);
      }

      @Override
      public boolean hasLaneForm() {
        return true;
      }

      @Override
      public Step inLanes(Lanes lanes) {
        List<Axis> axes = new ArrayList<>(List.of(outer));
        axes.add(
            0, new Axis(lanes.count(), lanes.share(source) ? 0 : source.size(), target.size()));
        axes.addAll(rows.to < columns.to ? List.of(columns, rows) : List.of(rows, columns));
        return new StridedCopy(merged(axes))
            .step(lanes.stacked(source), from, lanes.stacked(target), to);
      }
    };
  }

  /**
   * Copies the box whose first element is at {@code from} in the source and {@code to} in the
   * target.
   */
  public void run(Object source, int from, Object target, int to) {
    walk(0, source, from, target, to);
  }

  private void walk(int depth, Object source, int from, Object target, int to) {
    if (depth >= outer.length - 1 && target instanceof Region region) {
      copyPlanes(depth < outer.length ? outer[depth] : SINGLE, source, from, region, to);
    } else if (depth == outer.length) {
      copyPlane(source, from, target, to);
    } else {
      Axis axis = outer[depth];
      for (int i = 0; i < axis.count; i++, from += axis.from, to += axis.to) {
        walk(depth + 1, source, from, target, to);
      }
    }
  }

  /** A back end moves a short contiguous run at once, so that is its inner loop if there is one. */
  private void copyPlanes(Axis planes, Object source, int from, Region target, int to) {
    boolean swaps = rows.isContiguous() && rows.count > 2;
    Axis down = swaps ? columns : rows;
    Axis across = swaps ? rows : columns;
    target.copy(
        planes.count,
        down.count,
        across.count,
        source,
        from,
        planes.from,
        down.from,
        across.from,
        to,
        planes.to,
        down.to,
        across.to);
  }

  private void copyPlane(Object source, int from, Object target, int to) {
    int count = columns.count;
    if (count >= Runs.LONG_RUN && columns.isContiguous()) {
      for (int row = 0; row < rows.count; row++) {
        System.arraycopy(source, from + row * rows.from, target, to + row * rows.to, count);
      }
    } else if (source instanceof float[] x && columns.from != 0) {
      copyFloats(x, from, (float[]) target, to);
    } else if (columns.from == 0 && columns.to == 1) {
      for (int row = 0; row < rows.count; row++) {
        Runs.fill(source, from + row * rows.from, target, to + row * rows.to, count);
      }
    } else {
      int width = count <= 4 * BLOCK ? count : BLOCK;
      for (int first = 0; first < count; first += width) {
        int run = Math.min(width, count - first);
        copyStrip(source, from + first * columns.from, target, to + first * columns.to, run);
      }
    }
  }

  private void copyFloats(float[] x, int from, float[] y, int to) {
    boolean square = rows.count >= SQUARE && columns.count >= SQUARE;
    if (square && rows.from == 1 && columns.to == 1) {
      Transposer.transpose(columns.count, rows.count, x, from, columns.from, y, to, rows.to);
    } else if (square && columns.from == 1 && rows.to == 1) {
      Transposer.transpose(rows.count, columns.count, x, from, rows.from, y, to, columns.to);
    } else if (rows.count == 2) {
      copyPairs(x, from, y, to);
    } else {
      copyStrip(x, from, y, to, columns.count);
    }
  }

  /** Copies both rows in one pass, as for the two parts of complex numbers. */
  private void copyPairs(float[] x, int from, float[] y, int to) {
    int fromStep = columns.from;
    int toStep = columns.to;
    int fromSecond = rows.from;
    int toSecond = rows.to;
    for (int left = columns.count; left > 0; left--, from += fromStep, to += toStep) {
      y[to] = x[from];
      y[to + toSecond] = x[from + fromSecond];
    }
  }

  private void copyStrip(Object source, int from, Object target, int to, int width) {
    for (int row = 0; row < rows.count; row++, from += rows.from, to += rows.to) {
      Runs.copy(source, from, columns.from, target, to, columns.to, width);
    }
  }

  private static List<Axis> axesOf(int[] box, int[] from, int[] to) {
    List<Axis> axes = new ArrayList<>();
    for (int i = 0; i < box.length; i++) {
      axes.add(new Axis(box[i], from[i], to[i]));
    }
    return axes;
  }

  /** Drops the axes of size 1, and joins neighbours that both arrays walk as one. */
  private static List<Axis> merged(List<Axis> given) {
    List<Axis> axes = new ArrayList<>();
    for (Axis axis : given) {
      if (axis.count == 0) {
        return new ArrayList<>(List.of(new Axis(0, 1, 1)));
      }
      Axis last = axes.isEmpty() ? null : axes.get(axes.size() - 1);
      if (last != null
          && last.from == (long) axis.from * axis.count
          && last.to == (long) axis.to * axis.count) {
        axes.set(axes.size() - 1, new Axis(last.count * axis.count, axis.from, axis.to));
      } else if (axis.count > 1) {
        axes.add(axis);
      }
    }
    return axes;
  }

  /**
   * Picks the last axis for the inner loop or, if that is too short for an efficient loop, the
   * longest.
   */
  private static int innermost(List<Axis> axes) {
    int best = axes.size() - 1;
    for (int i = best - 1; i >= 0 && axes.get(best).count < Runs.LONG_RUN; i--) {
      best = axes.get(i).count > axes.get(best).count ? i : best;
    }
    return best;
  }

  /** Picks the axis along which one of the arrays moves least, to reuse its cache lines. */
  private static int closest(List<Axis> axes) {
    int best = -1;
    int least = Integer.MAX_VALUE;
    for (int i = 0; i < axes.size(); i++) {
      int distance = Math.min(Math.abs(axes.get(i).from), Math.abs(axes.get(i).to));
      if (distance <= least) {
        least = distance;
        best = i;
      }
    }
    return best;
  }

  private static Axis take(List<Axis> axes, int index) {
    return index < 0 ? SINGLE : axes.remove(index);
  }
}
