package ai.rondo.internal.ops.elementwise;

import static java.lang.Float.floatToRawIntBits;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * Picks each element from one of two tensors. It works block by block, so that an operand which
 * only repeats from one block to the next, such as an attention mask, is not expanded in full.
 */
public final class Where {
  private static final int SHORTEST_BLOCK = 256;

  private Where() {}

  public static Step prepare(Call call) {
    Buffer y = call.output(0, call.input(1).type(), Operand.commonShape(call));
    int axis = blockAxis(call, y);
    int[] blockShape = Arrays.copyOfRange(y.shape(), axis, y.rank());
    int block = Shapes.size(blockShape);
    Operand[] operands = new Operand[3];
    int[] strides = new int[3];
    for (int i = 0; i < 3; i++) {
      boolean full = call.input(i).size() == y.size();
      operands[i] = Operand.expanded(call, i, full ? y.shape() : blockShape);
      strides[i] = full ? block : 0;
    }
    return () -> {
      long[] condition = (long[]) operands[0].fetch();
      Object a = operands[1].fetch();
      Object b = operands[2].fetch();
      for (int i = 0, at = 0; at < y.size(); i++, at += block) {
        select(
            condition, i * strides[0], a, i * strides[1], b, i * strides[2], y.array(), at, block);
      }
    };
  }

  /** Returns the first axis of a block. Before it, each operand is either whole or of size 1. */
  private static int blockAxis(Call call, Buffer y) {
    int axis = y.rank();
    for (long block = 1; axis > 0 && block < SHORTEST_BLOCK; axis--) {
      block *= y.dim(axis - 1);
    }
    for (int i = 0; i < 3; i++) {
      if (call.input(i).size() != y.size()) {
        axis = Math.min(axis, Operand.firstVaryingAxis(call.input(i), y));
      }
    }
    return axis;
  }

  /** Numbers are picked by their bits, since a mask that follows the data defeats a branch. */
  private static void select(
      long[] condition,
      int conditionAt,
      Object a,
      int aAt,
      Object b,
      int bAt,
      Object y,
      int yAt,
      int n) {
    if (a instanceof float[] yes && b instanceof float[] no && y instanceof float[] out) {
      for (int i = 0; i < n; i++) {
        int other = floatToRawIntBits(no[bAt + i]);
        int change = floatToRawIntBits(yes[aAt + i]) ^ other;
        out[yAt + i] = Float.intBitsToFloat(other ^ (change & -(int) condition[conditionAt + i]));
      }
    } else if (a instanceof long[] yes && b instanceof long[] no && y instanceof long[] out) {
      for (int i = 0; i < n; i++) {
        out[yAt + i] = no[bAt + i] ^ ((yes[aAt + i] ^ no[bAt + i]) & -condition[conditionAt + i]);
      }
    } else {
      for (int i = 0; i < n; i++) {
        boolean first = condition[conditionAt + i] != 0;
        Runs.copy(first ? a : b, (first ? aAt : bAt) + i, y, yAt + i, 1);
      }
    }
  }
}
