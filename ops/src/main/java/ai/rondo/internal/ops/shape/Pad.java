package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Pad. Negative pads crop first. What is left goes to its place in the output, and the borders are
 * then filled from it, one axis after another.
 */
public final class Pad implements Operator {
  private enum Mode {
    CONSTANT,
    REFLECT,
    EDGE,
    WRAP
  }

  private final Mode mode;
  private final long[] padsAttribute;
  private final float valueAttribute;

  public Pad(NodeDefinition node) {
    Attributes attributes = node.attributes();
    // Wrapping came with version 19.
    mode =
        attributes.getChoice(
            "mode", List.of(Mode.values()).subList(0, node.version() >= 19 ? 4 : 3));
    padsAttribute = attributes.getLongs("pads");
    valueAttribute = attributes.getFloat("value", 0);
  }

  @Override
  public Step prepare(Call call) {
    call.useBackEndToMove();
    Buffer input = call.input(0);
    int rank = input.rank();
    long[] pads = pads(call);
    int[] inputStrides = Shapes.strides(input.shape());
    int[] kept = new int[rank];
    int[] before = new int[rank];
    int[] shape = new int[rank];
    int cropOffset = 0;
    for (int axis = 0; axis < rank; axis++) {
      long first = pads[axis];
      long last = pads[rank + axis];
      long size = input.dim(axis) + first + last;
      kept[axis] = (int) Math.max(input.dim(axis) + Math.min(first, 0) + Math.min(last, 0), 0);
      if (size < 0 || (mode != Mode.CONSTANT && kept[axis] == 0 && size > 0)) {
        throw new InvalidDataException(
            "pads %s and %s leave nothing of axis %s of %s to pad"
                .formatted(first, last, axis, input));
      }
      shape[axis] = Shapes.dimension(size);
      before[axis] = (int) Math.max(first, 0);
      cropOffset -= (int) Math.min(first, 0) * inputStrides[axis];
    }
    if (Arrays.equals(kept, shape)) {
      return StridedCopy.packing(shape, inputStrides).toOutput(call, 0, shape, cropOffset);
    }
    Buffer output = call.output(0, input.type(), shape);
    int[] strides = Shapes.strides(shape);
    int to = dot(before, strides, rank);
    Step interior =
        new StridedCopy(kept, inputStrides, strides).step(input, cropOffset, output, to);
    if (mode != Mode.CONSTANT) {
      return Step.inOrder(interior, borders(kept, before, output));
    }
    Buffer value = constantValue(call, input.type());
    return Step.inOrder(
        StridedCopy.packing(shape, new int[rank]).step(value, 0, output, 0), interior);
  }

  /** Returns the pads before every axis, then those after every axis. */
  private long[] pads(Call call) {
    int rank = call.input(0).rank();
    long[] given = call.has(1) ? InputChecks.list(call, 1, "pads") : padsAttribute;
    int[] axes = call.has(3) ? InputChecks.axes(InputChecks.list(call, 3, "axes"), rank) : null;
    int count = axes == null ? rank : axes.length;
    if (given.length != 2 * count) {
      throw new InvalidDataException(
          "pads is %s, expected %s values for %s"
              .formatted(InputChecks.format(given), 2 * count, call.input(0)));
    }
    long[] pads = new long[2 * rank];
    for (int i = 0; i < given.length; i++) {
      if (given[i] != (int) given[i]) {
        throw new LimitExceededException("pad " + given[i] + " is more than a Java array can hold");
      }
      pads[i / count * rank + (axes == null ? i % count : axes[i % count])] = given[i];
    }
    return pads;
  }

  private Buffer constantValue(Call call, ElementType type) {
    // Some exporters write an empty tensor where they mean no value.
    return call.has(2) && call.input(2).size() > 0
        ? InputChecks.scalar("constant_value", call.input(2))
        : call.resident(
            type == ElementType.STRING
                ? Tensor.zeros(type)
                : Tensor.of(new float[] {valueAttribute}).cast(type));
  }

  /** Plans copies within the output. Each may read what the ones before it wrote. */
  private Step borders(int[] kept, int[] before, Buffer output) {
    int[] shape = output.shape();
    List<Step> borders = new ArrayList<>();
    int[] strides = Shapes.strides(shape);
    int[] box = kept.clone();
    for (int axis = shape.length - 1; axis >= 0 && Shapes.size(shape) > 0; axis--) {
      int base = dot(before, strides, axis);
      int low = before[axis];
      int high = low + kept[axis];
      while (high - low < shape[axis]) {
        boolean after = high < shape[axis];
        int missing = after ? shape[axis] - high : low;
        Run run = nextRun(kept[axis], low, high, missing, after);
        box[axis] = run.count;
        int[] sourceStrides = Dimensions.with(strides, axis, run.step * strides[axis]);
        int first = after ? high : low - run.count;
        int from = base + run.source * strides[axis];
        int to = base + first * strides[axis];
        borders.add(new StridedCopy(box, sourceStrides, strides).step(output, from, output, to));
        low = Math.min(low, first);
        high = Math.max(high, first + run.count);
      }
      box[axis] = shape[axis];
    }
    return Step.inOrder(borders);
  }

  /** A run of positions along an axis, read from {@code source} onward in steps of -1, 0 or 1. */
  private record Run(int count, int source, int step) {}

  /**
   * Returns the run that extends the filled positions {@code [low, high)} at one end. It takes as
   * many whole periods as are there, so that a border far wider than the data needs few runs.
   */
  private Run nextRun(int size, int low, int high, int missing, boolean after) {
    if (mode == Mode.EDGE || size == 1) {
      return new Run(missing, after ? high - 1 : low, 0);
    }
    if (mode == Mode.WRAP) {
      int periods = (high - low) / size * size;
      int count = Math.min(missing, periods);
      return new Run(count, after ? high - periods : low - count + periods, 1);
    }
    int count = Math.min(missing, (high - low - 1) / (size - 1) * (size - 1));
    return new Run(count, after ? high - 2 : low + count, -1);
  }

  private static int dot(int[] position, int[] strides, int axes) {
    int offset = 0;
    for (int axis = 0; axis < axes; axis++) {
      offset += position[axis] * strides[axis];
    }
    return offset;
  }
}
