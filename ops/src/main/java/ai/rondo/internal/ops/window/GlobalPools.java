package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** The pools whose window is a whole channel. */
public final class GlobalPools {
  private interface Reduction {
    double of(ArrayKernels<Object> arrays, Object x, int xAt, int n);
  }

  private GlobalPools() {}

  public static Operator average(NodeDefinition node) {
    return pool(node.backend(), (arrays, x, xAt, n) -> arrays.sum(x, xAt, n) / n);
  }

  public static Operator max(NodeDefinition node) {
    return pool(node.backend(), ArrayKernels::largest);
  }

  private static Operator pool(Backend backend, Reduction reduction) {
    return call -> {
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
          y.set(i, reduction.of(arrays, x.array(), i * plane, plane));
        }
      };
    };
  }
}
