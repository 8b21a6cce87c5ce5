package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.product.SplitStep;
import ai.rondo.internal.tensor.Storage;
import org.jspecify.annotations.Nullable;

/** Ends a transposed convolution: adds each tap's product to the element of Y that it lands on. */
final class OverlapAdd extends SplitStep {
  private final ArrayKernels<Object> arrays;
  private final Window window;
  private final Buffer products;
  private final @Nullable Buffer bias;
  private final Buffer y;
  private final Taps[] lines;

  /** Takes products [batch, channels, taps, positions] of a window that slides over Y. */
  OverlapAdd(
      Call call, Backend backend, Window window, Buffer products, @Nullable Buffer bias, Buffer y) {
    super(call, backend.workers(), SCALAR_COST * products.size());
    this.arrays = backend.arrays(y.type());
    this.window = window;
    this.products = products;
    this.bias = bias;
    this.y = y;
    this.lines = Taps.forTasks(call, window.lines(), tasks());
  }

  @Override
  protected int pieces() {
    return y.dim(0) * y.dim(1);
  }

  @Override
  protected void compute(int plane, int task) {
    Axis axis = window.last();
    Taps line = lines[task];
    int positions = window.positions();
    int productsAt = plane * (products.size() / pieces());
    int yAt = plane * window.plane();
    arrays.fill(
        bias == null ? 0 : Storage.get(bias.array(), plane % y.dim(1)),
        y.array(),
        yAt,
        window.plane());
    for (int l = 0; l * axis.output() < positions; l++) {
      line.moveTo(l);
      for (int t = 0; t < axis.kernel(); t++) {
        int begin = axis.firstPosition(t);
        int count = axis.endPosition(t) - begin;
        for (int i = 0; i < line.count(); i++) {
          int from =
              productsAt
                  + (line.number(i) * axis.kernel() + t) * positions
                  + l * axis.output()
                  + begin;
          int to = yAt + line.source(i) * axis.input() + (int) axis.source(begin, t);
          Runs.addScaled(1, products.array(), from, y.array(), to, axis.stride(), count);
        }
      }
    }
  }
}
