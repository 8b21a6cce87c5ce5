package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Slice. Bounds that change from run to run, as a loop's counter does, are read by the step, so a
 * window of constant size slides without anything being prepared again.
 */
public final class Slice {
  private static final String[] NAMES = {"data", "starts", "ends", "axes", "steps"};

  private final Buffer input;
  private final int[] inputStrides;
  private final int[] axes;
  private final long[] steps;
  private final int[] shape;
  private final int[] strides;
  private int offset;

  private Slice(
      Buffer input,
      int starts,
      int ends,
      long @Nullable [] givenAxes,
      long @Nullable [] givenSteps) {
    if (ends != starts
        || (givenAxes != null && givenAxes.length != starts)
        || (givenSteps != null && givenSteps.length != starts)) {
      throw new InvalidDataException(
          "starts has " + starts + " values, expected as many in each of ends, axes and steps");
    }
    this.input = input;
    inputStrides = Shapes.strides(input.shape());
    shape = input.shape().clone();
    strides = inputStrides.clone();
    long[] leading = new long[starts];
    steps = new long[starts];
    for (int i = 0; i < starts; i++) {
      leading[i] = i;
      steps[i] = givenSteps == null ? 1 : givenSteps[i];
      if (steps[i] == 0) {
        throw new InvalidDataException("steps[" + i + "] is 0, expected any other step");
      }
    }
    axes = InputChecks.axes(givenAxes == null ? leading : givenAxes, input.rank());
  }

  public static Operator create(NodeDefinition node) {
    if (!node.attributes().has("starts")) {
      return Slice::prepare;
    }
    long[] starts = node.attributes().getLongs("starts");
    long[] ends = node.attributes().getLongs("ends");
    long[] axes = node.attributes().has("axes") ? node.attributes().getLongs("axes") : null;
    return call -> {
      call.useBackEndToMove();
      return new Slice(call.input(0), starts.length, ends.length, axes, null)
          .fixed(call, starts, ends);
    };
  }

  /** Resolves a bound that may count from the end of an axis, and keeps it within a range. */
  static long clamp(long bound, int size, long lowest, long highest) {
    return Math.min(Math.max(bound < 0 ? bound + size : bound, lowest), highest);
  }

  /** Returns how many values lie from {@code start} up to, but without, {@code end}. Saturates. */
  static long count(long start, long end, long step) {
    if (step > 0 ? end <= start : end >= start) {
      return 0;
    }
    long last =
        step > 0
            ? Long.divideUnsigned(end - start - 1, step)
            : Long.divideUnsigned(start - end - 1, -step);
    return last < 0 || last == Long.MAX_VALUE ? Long.MAX_VALUE : last + 1;
  }

  private static Step prepare(Call call) {
    boolean fixed = call.isFixed(1) && call.isFixed(2);
    if (fixed) {
      call.useBackEndToMove();
    }
    Buffer starts = InputChecks.checkList(call.input(1), NAMES[1]);
    Buffer ends = InputChecks.checkList(call.input(2), NAMES[2]);
    Slice slice =
        new Slice(
            call.input(0),
            starts.size(),
            ends.size(),
            optionalList(call, 3),
            optionalList(call, 4));
    return fixed
        ? slice.fixed(call, call.longsOf(1), call.longsOf(2))
        : slice.sliding(starts, ends, call.lateOutput(0));
  }

  private static long @Nullable [] optionalList(Call call, int input) {
    return call.has(input) ? InputChecks.list(call, input, NAMES[input]) : null;
  }

  private Step fixed(Call call, long[] starts, long[] ends) {
    locate(starts, ends);
    return StridedCopy.packing(shape, strides).toOutput(call, 0, shape, offset);
  }

  /** Sets the shape, strides and offset of the window between these bounds. */
  private void locate(long[] starts, long[] ends) {
    offset = 0;
    for (int i = 0; i < axes.length; i++) {
      int axis = axes[i];
      int size = input.dim(axis);
      boolean forward = steps[i] > 0;
      long start = clamp(starts[i], size, 0, forward ? size : size - 1);
      long end = forward ? clamp(ends[i], size, 0, size) : clamp(ends[i], size, -1, size - 1);
      shape[axis] = (int) count(start, end, steps[i]);
      strides[axis] = shape[axis] > 1 ? (int) steps[i] * inputStrides[axis] : 0;
      offset += (int) start * inputStrides[axis];
    }
  }

  /** Returns the step that reads the bounds on every run. */
  private Step sliding(Buffer starts, Buffer ends, Buffer output) {
    return new Step() {
      private int[] plannedShape = shape.clone();
      private @Nullable StridedCopy copy;

      @Override
      public void run() {
        locate(starts.longs(), ends.longs());
        if (copy == null || !Arrays.equals(shape, plannedShape)) {
          plannedShape = shape.clone();
          copy = StridedCopy.packing(shape, strides);
        }
        output.resize(input.type(), plannedShape);
        copy.run(input.array(), offset, output.array(), 0);
      }
    };
  }
}
