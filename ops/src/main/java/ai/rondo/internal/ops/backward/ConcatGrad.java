package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.ops.shape.Split;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** ConcatGrad(dY, shapes…): cuts dY along {@code axis} into parts of these shapes. */
public final class ConcatGrad {
  private ConcatGrad() {}

  public static Operator create(NodeDefinition node) {
    long givenAxis = node.attributes().getLong("axis");
    return call -> {
      call.useBackEndToMove();
      Buffer whole = call.input(0);
      int axis = Shapes.axis(givenAxis, whole.rank());
      long[] sizes = new long[call.inputCount() - 1];
      int start = 0;
      for (int i = 0; i < sizes.length; i++) {
        long[] given = call.longsOf(i + 1);
        if (given.length != whole.rank() || given[axis] > whole.dim(axis) - start) {
          throw new InvalidDataException(
              "part %s has shape %s, which doesn't fit into %s"
                  .formatted(i, Arrays.toString(given), whole));
        }
        sizes[i] = given[axis];
        start += Shapes.dimension(sizes[i]);
      }
      return Split.cut(call, axis, sizes);
    };
  }
}
