package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.reduce.Reduction;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** A pool whose window is a whole channel. */
public record GlobalPool(Backend backend, Reduction reduction) implements Operator {
  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    x.check("X", x.rank() >= 2, "a batch, channels and spatial axes");
    int[] shape = x.shape().clone();
    Arrays.fill(shape, 2, shape.length, 1);
    int plane = Shapes.size(x.shape(), 2, x.rank());
    Buffer y = call.output(0, x.type(), shape);
    ArrayKernels<Object> arrays = backend.arrays(x.type()).forRunsOf(plane);
    call.flops(x.size());
    return () -> {
      for (int i = 0; i < y.size(); i++) {
        y.set(i, reduction.ofReals(arrays, x.array(), i * plane, plane));
      }
    };
  }
}
