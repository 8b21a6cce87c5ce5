package ai.rondo.internal.ops.weightnorm;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/** W = G·V/‖V‖, and optionally the norms. A zero norm gives NaN. */
final class WeightNorm implements Operator {
  private final long axis;

  WeightNorm(NodeDefinition node) {
    axis = node.attributes().getLong("axis");
  }

  @Override
  public Step prepare(Call call) {
    Buffer v = call.input(0);
    Buffer g = call.input(1);
    Slices slices = new Slices(v, g, axis);
    Buffer w = call.wants(0) ? call.output(0, v.type(), v.shape()) : null;
    Buffer norms = call.wants(1) ? call.output(1, g.type(), g.shape()) : null;
    Buffer perSlice = call.scratch(ElementType.DOUBLE, slices.count);
    call.flops(3L * v.size());
    return () -> {
      double[] values = perSlice.doubles();
      slices.dot(v, v, values);
      for (int i = 0; i < slices.count; i++) {
        double norm = Math.sqrt(values[i]);
        values[i] = Storage.get(g.array(), i) / norm;
        if (norms != null) {
          Storage.set(norms.array(), i, norm);
        }
      }
      if (w != null) {
        slices.scale(values, v, w);
      }
    };
  }
}
