package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** SumTo(X, shape): sums X over the axes along which a tensor of that shape broadcasts to it. */
public record SumTo(Backend backend) implements Operator {
  @Override
  public Step prepare(Call call) {
    Buffer x = call.describe(0);
    int[] shape = InputChecks.dimensions(call.longsOf(1));
    if (Shapes.size(shape) == x.size() && (x.size() <= 1 || broadcastsTo(shape, x))) {
      call.view(0, x, shape);
      return Step.NONE;
    }
    if (!broadcastsTo(shape, x)) {
      throw new InvalidDataException(x + " cannot be summed to shape " + Shapes.format(shape));
    }
    call.useBackEnd();
    Buffer y = call.output(0, x.type(), shape);
    if (!x.type().isFloatingPoint()) {
      // X is an integer tensor only after a CastLike to an integer type, whose gradient is zero.
      return () -> y.clear();
    }
    call.flops(x.size());
    return plan(call, backend, call.input(0), y);
  }

  /** Walks X in runs of trailing axes that are all kept or all summed. */
  static Step plan(Call call, Backend backend, Buffer x, Buffer y) {
    if (x.size() == 0) {
      return y::clear;
    }
    int[] dims = x.shape();
    int[] strides = Shapes.broadcastStrides(y.shape(), x.rank());
    int axis = x.rank();
    while (axis > 0 && dims[axis - 1] == 1) {
      axis--;
    }
    boolean summed = axis > 0 && strides[axis - 1] == 0;
    while (axis > 0 && (dims[axis - 1] == 1 || (strides[axis - 1] == 0) == summed)) {
      axis--;
    }
    int[] outer = Arrays.copyOf(dims, axis);
    int run = Shapes.size(dims, axis, x.rank());
    ArrayKernels kernels = backend.arrays();
    if (summed) {
      int[] shape = dims.clone();
      Arrays.fill(shape, axis, shape.length, 1);
      boolean complete = x.size() / run == y.size();
      Buffer sums = complete ? y : call.scratch(x.type(), shape);
      return Step.inOrder(
          () ->
              kernels.foldRows(
                  Fold.SUM,
                  1,
                  sums.size(),
                  run,
                  x.array(),
                  0,
                  run,
                  x.array(),
                  0,
                  run,
                  sums.array(),
                  0),
          complete ? Step.NONE : plan(call, backend, sums, y));
    }
    // The axis before the run is summed, so all its rows go to one place.
    int rows = axis == 0 ? 1 : dims[axis - 1];
    return () -> {
      y.clear();
      for (int at = 0; at < x.size(); at += rows * run) {
        int to = Dimensions.offset(at / run, outer, strides);
        kernels.mapRows(
            Op.ADD,
            0,
            0,
            ArrayKernels.Repeats.NEITHER,
            rows,
            run,
            y.array(),
            to,
            0,
            x.array(),
            at,
            run,
            y.array(),
            to,
            0);
      }
    };
  }

  private static boolean broadcastsTo(int[] shape, Buffer x) {
    return shape.length <= x.rank() && Arrays.equals(Shapes.broadcast(shape, x.shape()), x.shape());
  }
}
