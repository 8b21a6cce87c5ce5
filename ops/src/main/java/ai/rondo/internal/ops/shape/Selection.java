package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.elementwise.Arithmetic;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/**
 * The runs of a tensor's elements that an index tensor picks, for gathering and scattering alike.
 *
 * <p>The indices are input 1, and are read when the step runs. Fixed ones are read once, and runs
 * that lie end to end are then joined.
 */
final class Selection {
  /** Checks the indices and turns them into the offset of each run. */
  @FunctionalInterface
  private interface Locator {
    void locate(long[] indices, long[] offsets);
  }

  private static final int MOST_TABLE_INDICES = 1 << 16;

  private final Buffer indices;
  private final Buffer offsets;
  private final Locator locator;
  private final boolean fixed;
  private final Pace pace;
  private int count;
  private int run;
  private boolean located;

  private Selection(Call call, int count, int run, Locator locator) {
    indices = call.input(1);
    fixed = call.isFixed(1);
    offsets =
        fixed ? call.retained(ElementType.INT64, count) : call.scratch(ElementType.INT64, count);
    pace = new Pace(call);
    this.count = count;
    this.run = run;
    this.locator = locator;
  }

  /** Asks for the back end if the indices are fixed, so that it can keep a table of their runs. */
  static void useBackEnd(Call call) {
    if (call.isFixed(1) && call.describe(1).size() <= MOST_TABLE_INDICES) {
      call.useBackEndToMove();
    }
  }

  /** Picks whole slices along an axis, within the first position of the axes before it. */
  static Selection slices(Call call, int axis) {
    Buffer data = call.input(0);
    int size = data.dim(axis);
    int run = Shapes.size(data.shape(), axis + 1, data.rank());
    int count = call.input(1).size();
    return new Selection(
        call,
        count,
        run,
        (indices, offsets) -> {
          for (int i = 0; i < count; i++) {
            offsets[i] = (long) InputChecks.index(indices[i], size) * run;
          }
        });
  }

  /** Picks one element per index: the index's own position, but for one axis. */
  static Selection elements(Call call, long givenAxis) {
    Buffer data = call.input(0);
    Buffer picks = call.input(1);
    int axis = Shapes.axis(givenAxis, data.rank());
    boolean fits = picks.rank() == data.rank();
    for (int i = 0; fits && i < data.rank(); i++) {
      fits = i == axis || picks.dim(i) <= data.dim(i);
    }
    picks.check("indices", fits, "it to fit within %s but for axis %s", data, axis);
    int[] shape = picks.shape();
    int size = data.dim(axis);
    int stride = Shapes.strides(data.shape())[axis];
    int[] strides = Dimensions.with(Shapes.strides(data.shape()), axis, 0);
    int last = shape.length - 1;
    int[] lines = Arrays.copyOf(shape, last);
    int count = picks.size();
    return new Selection(
        call,
        count,
        1,
        (indices, offsets) -> {
          for (int start = 0; start < count; start += shape[last]) {
            int base = Dimensions.offset(start / shape[last], lines, strides);
            for (int i = start; i < start + shape[last]; i++, base += strides[last]) {
              offsets[i] = base + (long) InputChecks.index(indices[i], size) * stride;
            }
          }
        });
  }

  /** Picks the slices whose leading coordinates lie along the last axis of the indices. */
  static Selection tuples(Call call, int batchDims) {
    Buffer data = call.input(0);
    Buffer picks = call.input(1);
    int[] shape = data.shape();
    int[] strides = Shapes.strides(shape);
    int depth = picks.dim(picks.rank() - 1);
    int count = Shapes.size(picks.shape(), 0, picks.rank() - 1);
    int perBatch = Shapes.size(picks.shape(), batchDims, picks.rank() - 1);
    long batchStride = Shapes.size(shape, batchDims, shape.length);
    return new Selection(
        call,
        count,
        Shapes.size(shape, batchDims + depth, shape.length),
        (indices, offsets) -> {
          for (int i = 0, next = 0; i < count; i++) {
            long offset = batchDims == 0 ? 0 : i / perBatch * batchStride;
            for (int axis = batchDims; axis < batchDims + depth; axis++) {
              offset += (long) InputChecks.index(indices[next++], shape[axis]) * strides[axis];
            }
            offsets[i] = offset;
          }
        });
  }

  /** Checks the indices for {@link #tuples} and returns the shape of what they pick. */
  static int[] shapeOfTuples(Buffer data, Buffer picks, long batchDims) {
    int last = picks.rank() - 1;
    if (batchDims < 0
        || batchDims > last
        || batchDims + picks.dim(last) > data.rank()
        || !Arrays.equals(data.shape(), 0, (int) batchDims, picks.shape(), 0, (int) batchDims)) {
      throw new InvalidDataException(
          "indices is %s, expected a last axis of coordinates into %s after %s shared batch axes"
              .formatted(picks, data, batchDims));
    }
    return Dimensions.splice(
        data.shape(), 0, (int) batchDims + picks.dim(last), Arrays.copyOf(picks.shape(), last));
  }

  /** Reads the indices of this run. Call it before moving anything. */
  void locate() {
    if (!located) {
      locator.locate(indices.longs(), offsets.longs());
      if (fixed) {
        joinRuns();
        located = true;
      }
    }
  }

  /** Returns the copies that gather or scatter by fixed indices, between planes of these sizes. */
  Segments segments(Call call, int sourcePlane, int targetPlane, boolean gathers) {
    locate();
    call.context().charge((long) Segments.FIELDS * Integer.BYTES * count);
    Segments runs = new Segments(count, 1);
    runs.clear(sourcePlane, targetPlane);
    for (int i = 0; i < count && sourcePlane > 0 && targetPlane > 0; i++) {
      int picked = (int) offsets.longs()[i];
      runs.add(gathers ? picked : i * run, gathers ? i * run : picked, run);
    }
    return runs;
  }

  /** Copies the picked runs, counted from {@code from}, to lie end to end from {@code to}. */
  void gather(Object source, int from, Object target, int to) {
    long[] at = offsets.longs();
    if (run == 1 && source instanceof float[] x && target instanceof float[] y) {
      for (int i = 0; i < count; i++) {
        y[to + i] = x[from + (int) at[i]];
      }
    } else {
      for (int i = 0; i < count; i++, to += run) {
        Runs.copy(source, from + (int) at[i], target, to, run);
      }
    }
    pace.advance((long) count * run);
  }

  /** Copies runs that lie end to end to the picked places. The last of equal indices wins. */
  void scatter(Object source, Object target) {
    long[] at = offsets.longs();
    for (int i = 0; i < count; i++) {
      Runs.copy(source, i * run, target, (int) at[i], run);
      pace.advance(run);
    }
  }

  /** Combines runs that lie end to end with the elements at the picked places. */
  void scatter(Buffer source, Buffer target, Arithmetic reduction) {
    long[] at = offsets.longs();
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < run; j++) {
        reduction.combine(source, i * run + j, target, (int) at[i] + j);
        pace.advance(1);
      }
    }
  }

  /** Joins the runs in groups of the largest size that has no gap inside any group. */
  private void joinRuns() {
    long[] at = offsets.longs();
    int group = count;
    for (int i = 1; i < count && group > 1; i++) {
      if (at[i] != at[i - 1] + run) {
        group = Dimensions.greatestCommonDivisor(group, i);
      }
    }
    if (group > 1) {
      count /= group;
      run *= group;
      for (int i = 0; i < count; i++) {
        at[i] = at[i * group];
      }
    }
  }
}
