package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;

/**
 * Keeps the slices along an axis, or with no axis the elements, whose condition is true. Those
 * beyond the end of the condition are dropped.
 */
public final class Compress implements Operator {
  private final boolean flattens;
  private final long givenAxis;

  public Compress(NodeDefinition node) {
    flattens = !node.attributes().has("axis");
    givenAxis = node.attributes().getLong("axis", 0);
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    Buffer condition = InputChecks.shaped("condition", call.input(1), call.input(1).size());
    int[] shape = flattens ? new int[] {x.size()} : x.shape();
    int axis = Shapes.axis(givenAxis, shape.length);
    int inner = Shapes.size(shape, axis + 1, shape.length);
    Buffer y = call.lateOutput(0);
    y.resize(x.type(), Dimensions.with(shape, axis, 0));
    Pace pace = new Pace(call);
    return () -> {
      int kept = count(condition, shape[axis]);
      y.resize(x.type(), y.dim(axis) == kept ? y.shape() : Dimensions.with(shape, axis, kept));
      for (int block = 0, to = 0; to < y.size(); block += shape[axis] * inner) {
        long[] flags = condition.longs();
        for (int i = 0, end = to + kept * inner; to < end; i++) {
          // A single element is quicker to copy, and then overwrite, than to branch around.
          if (inner == 1 || flags[i] != 0) {
            Runs.copy(x.array(), block + i * inner, y.array(), to, inner);
            to += (int) flags[i] * inner;
          }
        }
        pace.advance((long) shape[axis] * inner);
      }
    };
  }

  private static int count(Buffer condition, int size) {
    long[] flags = condition.longs();
    int kept = 0;
    for (int i = 0; i < condition.size(); i++) {
      if (i >= size && flags[i] != 0) {
        throw new InvalidDataException(
            "condition[" + i + "] is true, but there are only " + size + " to choose from");
      }
      kept += (int) flags[i];
    }
    return kept;
  }
}
