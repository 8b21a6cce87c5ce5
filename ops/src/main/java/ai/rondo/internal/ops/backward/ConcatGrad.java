package ai.rondo.internal.ops.backward;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** ConcatGrad(dY, shapes…): cuts dY along {@code axis} into parts of these shapes. */
final class ConcatGrad {
  private ConcatGrad() {}

  static Operator create(NodeDefinition node) {
    long axis = node.attributes().getLong("axis");
    return call -> prepare(call, Shapes.axis(axis, call.input(0).rank()));
  }

  private static Step prepare(Call call, int axis) {
    Buffer whole = call.input(0);
    int outer = Shapes.size(whole.shape(), 0, axis);
    int inner = Shapes.size(whole.shape(), axis + 1, whole.rank());
    List<Step> copies = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < call.inputCount() - 1; i++) {
      long[] given = call.longsOf(i + 1);
      if (given.length != whole.rank() || given[axis] > whole.dim(axis) - start) {
        throw new InvalidDataException(
            "part "
                + i
                + " has shape "
                + Arrays.toString(given)
                + ", which doesn't fit into "
                + whole);
      }
      int[] shape = whole.shape().clone();
      shape[axis] = Shapes.dimension(given[axis]);
      if (call.wants(i)) {
        Buffer part = call.output(i, whole.type(), shape);
        int first = start * inner;
        int length = shape[axis] * inner;
        int stride = whole.dim(axis) * inner;
        int rows = length == 0 ? 0 : outer;
        copies.add(
            () -> {
              for (int row = 0; row < rows; row++) {
                System.arraycopy(
                    whole.array(), first + row * stride, part.array(), row * length, length);
              }
            });
      }
      start += shape[axis];
    }
    return () -> copies.forEach(Step::run);
  }
}
