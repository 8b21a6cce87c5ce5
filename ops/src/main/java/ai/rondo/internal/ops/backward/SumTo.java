package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Elements;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import java.util.Arrays;

/** SumTo(X, shape): sums X over the axes along which a tensor of that shape broadcasts to it. */
final class SumTo implements Operator {
  private final Backend backend;

  SumTo(NodeDefinition node) {
    backend = node.backend();
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    int[] shape = Arrays.stream(call.longsOf(1)).mapToInt(Shapes::dimension).toArray();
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
      return () -> Elements.clear(y.array(), 0, y.size());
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
    int outerRank = axis;
    int run = Shapes.size(dims, outerRank, x.rank());
    ArrayKernels<Object> kernels = backend.arrays(x.type());
    return () -> {
      Object from = x.array();
      Object to = y.array();
      kernels.fill(0, to, 0, y.size());
      for (int at = 0; at < x.size(); at += run) {
        int target = offset(at / run, dims, strides, outerRank);
        if (summed) {
          Storage.set(to, target, Storage.get(to, target) + kernels.sum(from, at, run));
        } else {
          kernels.add(to, target, from, at, to, target, run);
        }
      }
    };
  }

  /** Returns where item {@code index} of the first {@code rank} axes lies under these strides. */
  private static int offset(int index, int[] dims, int[] strides, int rank) {
    int offset = 0;
    int rest = index;
    for (int axis = rank - 1; axis >= 0; axis--) {
      offset += rest % dims[axis] * strides[axis];
      rest /= dims[axis];
    }
    return offset;
  }

  private static boolean broadcastsTo(int[] shape, Buffer x) {
    return shape.length <= x.rank() && Arrays.equals(Shapes.broadcast(shape, x.shape()), x.shape());
  }
}
