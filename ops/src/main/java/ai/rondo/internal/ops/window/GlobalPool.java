package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.reduce.RealReduction;
import ai.rondo.internal.ops.reduce.Reduction;
import java.util.Arrays;

/** A pool whose window is a whole channel. */
public record GlobalPool(Backend backend, Reduction reduction) implements Operator {
  @Override
  public Step prepare(Call call) {
    call.useBackEnd();
    Buffer x = call.input(0);
    x.check("X", x.rank() >= 2, "a batch, channels and spatial axes");
    int[] shape = x.shape().clone();
    Arrays.fill(shape, 2, shape.length, 1);
    boolean[] reduced = new boolean[x.rank()];
    Arrays.fill(reduced, 2, reduced.length, true);
    call.flops(x.size());
    return RealReduction.plan(
        call, backend.arrays(), reduction, x, reduced, call.output(0, x.type(), shape));
  }
}
