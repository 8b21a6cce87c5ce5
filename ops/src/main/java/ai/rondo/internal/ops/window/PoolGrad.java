package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import java.util.Arrays;

/** MaxPoolGrad and AveragePoolGrad: (X, dY) to dX. Of equal maxima, the first gets the gradient. */
public final class PoolGrad implements Operator {
  private final WindowAttributes attributes;
  private final boolean max;
  private final boolean countsPadding;

  public PoolGrad(NodeDefinition node, boolean max) {
    this.max = max;
    node.attributes().acceptWithoutEffect("storage_order");
    countsPadding = node.attributes().getFlag("count_include_pad");
    attributes = new WindowAttributes(node.attributes());
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    Buffer dy = call.input(1);
    Window window = attributes.pooling(x);
    int[] expected = window.outputShape(x.dim(0), x.dim(1));
    dy.check("dY", Arrays.equals(dy.shape(), expected), "%s for X %s", expected, x);
    Buffer dx = call.output(0, x.type(), x.shape());
    if (x.size() == 0) {
      return Step.NONE;
    }
    Taps taps = Taps.forTasks(call, window, 1)[0];
    int planes = x.dim(0) * x.dim(1);
    call.flops((long) dy.size() * Taps.most(window));
    RunContext context = call.context();
    return () -> {
      dx.clear();
      for (int position = 0; position < window.positions(); position++) {
        context.checkCancelled();
        taps.moveTo(position);
        for (int plane = 0; plane < planes && taps.count() > 0; plane++) {
          double gradient = dy.get(plane * window.positions() + position);
          share(gradient, taps, x, dx, plane * window.plane());
        }
      }
    };
  }

  /** Hands one window's gradient to its elements, on the plane that starts at {@code at}. */
  private void share(double dy, Taps taps, Buffer x, Buffer dx, int at) {
    if (max) {
      int best = at + taps.source(0);
      for (int i = 1; i < taps.count(); i++) {
        double value = x.get(at + taps.source(i));
        if (value > x.get(best) || Double.isNaN(value)) {
          best = at + taps.source(i);
        }
      }
      dx.add(best, dy);
    } else {
      double share = dy / (countsPadding ? taps.paddedCount() : taps.count());
      for (int i = 0; i < taps.count(); i++) {
        dx.add(at + taps.source(i), share);
      }
    }
  }
}
