package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * Floating-point arithmetic on two tensors, cut into the longest runs along which each operand is
 * either contiguous or one repeated element. Nothing is copied.
 */
final class BroadcastRuns {
  /** Runs shorter than this cost more in calls than expanding the operands does. */
  private static final int SHORTEST_RUN = 16;

  private BroadcastRuns() {}

  /**
   * Returns the step for an output that isn't empty, or null if its runs are so short that
   * expanding the operands is quicker.
   */
  static @Nullable Step plan(
      Call call, Arithmetic operation, ArrayKernels<Object> kernels, Buffer a, Buffer b, Buffer y) {
    int axis = Math.max(firstRunAxis(a, y), firstRunAxis(b, y));
    int length = Shapes.size(y.shape(), axis, y.rank());
    if (axis > 0 && length < SHORTEST_RUN) {
      return null;
    }
    call.context().charge(2L * Integer.BYTES * Shapes.size(y.shape(), 0, axis));
    ArrayKernels<Object> byRun = axis == 0 ? kernels : kernels.forRunsOf(length);
    boolean aRepeats = sizeFrom(axis, a, y) < length;
    boolean bRepeats = sizeFrom(axis, b, y) < length;
    int[] aStarts = starts(a, y, axis);
    int[] bStarts = starts(b, y, axis);
    return () -> {
      Object left = a.array();
      Object right = b.array();
      Object result = y.array();
      for (int run = 0, at = 0; run < aStarts.length; run++, at += length) {
        if (bRepeats) {
          operation.onRightScalar(
              byRun, left, aStarts[run], b.get(bStarts[run]), result, at, length);
        } else if (aRepeats) {
          operation.onLeftScalar(
              byRun, a.get(aStarts[run]), right, bStarts[run], result, at, length);
        } else {
          operation.onRuns(byRun, left, aStarts[run], right, bStarts[run], result, at, length);
        }
      }
    };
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
