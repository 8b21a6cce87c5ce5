package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import org.jspecify.annotations.Nullable;

/**
 * Floating-point arithmetic on two tensors, cut into the longest runs along which each operand is
 * either contiguous or one repeated element. Nothing is copied.
 */
final class BroadcastRuns implements Step {
  /** Runs shorter than this cost more in calls than expanding the operands does. */
  private static final int SHORTEST_RUN = 16;

  private final Arithmetic operation;
  private final ArrayKernels<Object> kernels;
  private final Buffer a;
  private final Buffer b;
  private final Buffer y;
  private final int length;
  private final boolean aRepeats;
  private final boolean bRepeats;
  private final int[] aStarts;
  private final int[] bStarts;

  private BroadcastRuns(
      Arithmetic operation,
      ArrayKernels<Object> kernels,
      Buffer a,
      Buffer b,
      Buffer y,
      int runAxis) {
    this.operation = operation;
    this.a = a;
    this.b = b;
    this.y = y;
    length = Shapes.size(y.shape(), runAxis, y.rank());
    this.kernels = runAxis == 0 ? kernels : kernels.forRunsOf(length);
    aRepeats = sizeFrom(runAxis, a, y) < length;
    bRepeats = sizeFrom(runAxis, b, y) < length;
    aStarts = starts(a, y, runAxis);
    bStarts = starts(b, y, runAxis);
  }

  /**
   * Returns the step for an output that isn't empty, or null if its runs are so short that
   * expanding the operands is quicker.
   */
  static @Nullable Step plan(
      Call call, Arithmetic operation, ArrayKernels<Object> kernels, Buffer a, Buffer b, Buffer y) {
    int axis = Math.max(firstRunAxis(a, y), firstRunAxis(b, y));
    boolean pays = axis == 0 || Shapes.size(y.shape(), axis, y.rank()) >= SHORTEST_RUN;
    if (!pays) {
      return null;
    }
    call.context().charge(2L * Integer.BYTES * Shapes.size(y.shape(), 0, axis));
    return new BroadcastRuns(operation, kernels, a, b, y, axis);
  }

  @Override
  public void run() {
    Object left = a.array();
    Object right = b.array();
    Object result = y.array();
    for (int run = 0, at = 0; run < aStarts.length; run++, at += length) {
      if (bRepeats) {
        operation.onRightScalar(
            kernels, left, aStarts[run], Storage.get(right, bStarts[run]), result, at, length);
      } else if (aRepeats) {
        operation.onLeftScalar(
            kernels, Storage.get(left, aStarts[run]), right, bStarts[run], result, at, length);
      } else {
        operation.onRuns(kernels, left, aStarts[run], right, bStarts[run], result, at, length);
      }
    }
  }

  /** Returns the first axis of y from which an operand is either contiguous or one element. */
  private static int firstRunAxis(Buffer operand, Buffer y) {
    int axis = y.rank();
    for (int own = operand.rank() - 1, size = 1, whole = 1; axis > 0; axis--, own--) {
      size *= own < 0 ? 1 : operand.dim(own);
      whole *= y.dim(axis - 1);
      if (size != 1 && size != whole) {
        break;
      }
    }
    return axis;
  }

  /** Returns the size of an operand's axes that line up with those of y from this one on. */
  private static int sizeFrom(int axis, Buffer operand, Buffer y) {
    return Shapes.size(
        operand.shape(), Math.max(0, axis - (y.rank() - operand.rank())), operand.rank());
  }

  /** Returns where each run starts in an operand. */
  private static int[] starts(Buffer operand, Buffer y, int runAxis) {
    int[] strides = Shapes.broadcastStrides(operand.shape(), y.rank());
    int[] starts = new int[Shapes.size(y.shape(), 0, runAxis)];
    int filled = 1;
    for (int axis = runAxis - 1; axis >= 0; axis--) {
      for (int i = filled; i < filled * y.dim(axis); i++) {
        starts[i] = starts[i - filled] + strides[axis];
      }
      filled *= y.dim(axis);
    }
    return starts;
  }
}
