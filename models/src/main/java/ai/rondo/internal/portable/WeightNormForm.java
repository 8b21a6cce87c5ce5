package ai.rondo.internal.portable;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import java.util.List;

/**
 * WeightNorm for V of any rank, viewed as [before the axis, one slice for each gain, the rest]. A
 * single gain then means the norm of the whole tensor, with no case of its own.
 */
record WeightNormForm(long axis) implements Form {
  @Override
  public List<Wire> write(GraphBuilder builder, List<Wire> inputs) {
    Emitter ops = new Emitter(builder);
    Wire shape = inputs.get(0).apply("Shape");
    Wire gains = inputs.get(1).reshape(1, -1, 1);
    Wire before = builder.ints(1);
    if (axis != 0) {
      before = ops.reduce("ReduceProd", ops.concat(0, before, ops.slice(shape, 0, 0, axis)), 0);
    }
    Wire view = ops.concat(0, before, ops.dimension(gains, 1), builder.ints(-1));
    Wire v = inputs.get(0).apply("Reshape", view);
    Wire norms = ops.reduce("ReduceL2", v, 0, 2);
    return List.of(
        v.div(norms).mul(gains).apply("Reshape", shape),
        norms.apply("Reshape", inputs.get(1).apply("Shape")));
  }
}
