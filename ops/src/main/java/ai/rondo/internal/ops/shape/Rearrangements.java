package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;

/** Operators that reorder, repeat or blank out the elements of one tensor. */
public final class Rearrangements {
  private Rearrangements() {}

  public static Operator transpose(NodeDefinition node) {
    long[] perm = node.attributes().getLongs("perm");
    return call -> {
      call.useBackEndToMove();
      Buffer input = call.input(0);
      int rank = input.rank();
      if (perm.length != 0 && perm.length != rank) {
        throw new InvalidDataException(
            "perm is " + InputChecks.format(perm) + ", expected " + rank + " axes for " + input);
      }
      int[] order = InputChecks.axes(perm, rank);
      int[] inputStrides = Shapes.strides(input.shape());
      int[] shape = new int[rank];
      int[] strides = new int[rank];
      for (int axis = 0; axis < rank; axis++) {
        int source = perm.length == 0 ? rank - 1 - axis : order[axis];
        shape[axis] = input.dim(source);
        strides[axis] = inputStrides[source];
      }
      return StridedCopy.packing(shape, strides).toOutput(call, 0, shape, 0);
    };
  }

  public static Step expand(Call call) {
    call.useBackEndToMove();
    Buffer input = call.input(0);
    int[] shape = Shapes.broadcast(input.shape(), InputChecks.shape(call, 1));
    int[] strides = Shapes.broadcastStrides(input.shape(), shape.length);
    return StridedCopy.packing(shape, strides).toOutput(call, 0, shape, 0);
  }

  /** Reads each axis as two: the repeats, with stride 0, around the input's own. */
  public static Step tile(Call call) {
    call.useBackEndToMove();
    Buffer input = call.input(0);
    long[] repeats = InputChecks.list(call, 1, "repeats");
    int rank = input.rank();
    if (repeats.length != rank) {
      throw new InvalidDataException(
          "repeats is %s, expected %s values for %s"
              .formatted(InputChecks.format(repeats), rank, input));
    }
    int[] inputStrides = Shapes.strides(input.shape());
    int[] shape = new int[rank];
    int[] box = new int[2 * rank];
    int[] strides = new int[2 * rank];
    for (int axis = 0; axis < rank; axis++) {
      box[2 * axis] = Shapes.dimension(repeats[axis]);
      box[2 * axis + 1] = input.dim(axis);
      strides[2 * axis + 1] = inputStrides[axis];
      shape[axis] = Shapes.dimension(repeats[axis] * input.dim(axis));
    }
    return StridedCopy.packing(box, strides).toOutput(call, 0, shape, 0);
  }

  public static Operator trilu(NodeDefinition node) {
    boolean upper = node.attributes().getLong("upper") != 0;
    return call -> {
      Buffer input = matrices(call);
      Buffer k = call.has(1) ? InputChecks.scalar("k", call.input(1)) : null;
      Buffer output = call.output(0, input.type(), input.shape());
      int rows = input.dim(input.rank() - 2);
      int columns = input.dim(input.rank() - 1);
      return () -> {
        System.arraycopy(input.array(), 0, output.array(), 0, input.size());
        long diagonal = k == null ? 0 : Math.max(-rows, Math.min(k.longs()[0], columns));
        for (int start = 0; start < input.size(); start += columns) {
          long edge = start / columns % rows + diagonal + (upper ? 0 : 1);
          int split = (int) Math.max(0, Math.min(edge, columns));
          Runs.clear(
              output.array(), upper ? start : start + split, upper ? split : columns - split);
        }
      };
    };
  }

  public static Operator reverseSequence(NodeDefinition node) {
    int batchAxis = node.attributes().getFlag("batch_axis") ? 1 : 0;
    int timeAxis = node.attributes().getFlag("time_axis") ? 1 : 0;
    if (batchAxis == timeAxis) {
      throw new InvalidModelException(
          "batch_axis and time_axis are both " + timeAxis + ", expected them to differ");
    }
    return call -> {
      Buffer input = matrices(call);
      int batch = input.dim(batchAxis);
      int steps = input.dim(timeAxis);
      Buffer lengths = InputChecks.shaped("sequence_lens", call.input(1), batch);
      Buffer output = call.output(0, input.type(), input.shape());
      int[] strides = Shapes.strides(input.shape());
      return () -> {
        for (int row = 0; row < batch; row++) {
          int length = InputChecks.sequenceLength(lengths, row, steps);
          int start = row * strides[batchAxis];
          for (int t = 0; t < steps && input.size() > 0; t++) {
            int source = t < length ? length - 1 - t : t;
            int from = start + source * strides[timeAxis];
            int to = start + t * strides[timeAxis];
            Runs.copy(input.array(), from, output.array(), to, strides[1]);
          }
        }
      };
    };
  }

  private static Buffer matrices(Call call) {
    Buffer input = call.input(0);
    return input.check("input", input.rank() >= 2, "rank 2 or more");
  }
}
