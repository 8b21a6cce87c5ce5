package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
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
    Buffer x = call.input(0);
    int[] shape = InputChecks.dimensions(call.longsOf(1));
    if (Shapes.size(shape) == x.size() && (x.size() <= 1 || broadcastsTo(shape, x))) {
      call.view(0, x, shape);
      return Step.NONE;
    }
    if (!broadcastsTo(shape, x)) {
      throw new InvalidDataException(x + " cannot be summed to shape " + Shapes.format(shape));
    }
    Buffer y = call.output(0, x.type(), shape);
    if (!x.type().isFloatingPoint()) {
      // X is an integer tensor only after a CastLike to an integer type, whose gradient is zero.
      return () -> y.clear();
    }
    call.flops(x.size());
    return plan(backend, x, y);
  }

  /** Walks X in runs of trailing axes that are all kept or all summed. */
  static Step plan(Backend backend, Buffer x, Buffer y) {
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
    ArrayKernels<Object> kernels = backend.arrays(x.type());
    return () -> {
      Object from = x.array();
      Object to = y.array();
      kernels.fill(0, to, 0, y.size());
      for (int at = 0; at < x.size(); at += run) {
        int target = Dimensions.offset(at / run, outer, strides);
        if (summed) {
          y.add(target, kernels.sum(from, at, run));
        } else {
          kernels.add(to, target, from, at, to, target, run);
        }
      }
    };
  }

  private static boolean broadcastsTo(int[] shape, Buffer x) {
    return shape.length <= x.rank() && Arrays.equals(Shapes.broadcast(shape, x.shape()), x.shape());
  }
}
