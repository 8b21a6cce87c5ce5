package ai.rondo.internal.ops.elementwise;

import static java.lang.Float.floatToRawIntBits;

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
        System.arraycopy(b, i * strides[2], y.array(), at, block);
        overwrite(condition, i * strides[0], a, i * strides[1], y.array(), at, block);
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

  private static void overwrite(
      long[] condition, int conditionAt, Object x, int xAt, Object y, int yAt, int n) {
    if (x instanceof float[] in && y instanceof float[] out) {
      for (int i = 0; i < n; i++) {
        // A branch would be mispredicted on masks that follow the data.
        int mask = -(int) condition[conditionAt + i];
        int bits =
            (floatToRawIntBits(in[xAt + i]) & mask) | (floatToRawIntBits(out[yAt + i]) & ~mask);
        out[yAt + i] = Float.intBitsToFloat(bits);
      }
    } else if (x instanceof long[] in && y instanceof long[] out) {
      for (int i = 0; i < n; i++) {
        out[yAt + i] ^= (in[xAt + i] ^ out[yAt + i]) & -condition[conditionAt + i];
      }
    } else {
      for (int i = 0; i < n; i++) {
        if (condition[conditionAt + i] != 0) {
          System.arraycopy(x, xAt + i, y, yAt + i, 1);
        }
      }
    }
  }
}
