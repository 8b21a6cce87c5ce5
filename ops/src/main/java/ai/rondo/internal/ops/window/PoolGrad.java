package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import java.util.Arrays;

/** MaxPoolGrad and AveragePoolGrad: (X, dY) to dX. Of equal maxima, the first gets the gradient. */
public final class PoolGrad {
  /** Hands one window's gradient to its elements, on the plane that starts at {@code at}. */
  @FunctionalInterface
  private interface Sharing {
    void share(double dy, Taps taps, Buffer x, Buffer dx, int at);
  }

  private PoolGrad() {}

  public static Operator max(NodeDefinition node) {
    node.attributes().acceptWithoutEffect("storage_order");
    return create(
        node,
        (dy, taps, x, dx, at) -> {
          int best = at + taps.source(0);
          for (int i = 1; i < taps.count(); i++) {
            double value = x.get(at + taps.source(i));
            if (value > x.get(best) || Double.isNaN(value)) {
              best = at + taps.source(i);
            }
          }
          dx.add(best, dy);
        });
  }

  public static Operator average(NodeDefinition node) {
    boolean countsPadding = node.attributes().getFlag("count_include_pad");
    return create(
        node,
        (dy, taps, x, dx, at) -> {
          double share = dy / (countsPadding ? taps.paddedCount() : taps.count());
          for (int i = 0; i < taps.count(); i++) {
            dx.add(at + taps.source(i), share);
          }
        });
  }

  private static Operator create(NodeDefinition node, Sharing sharing) {
    WindowAttributes attributes = new WindowAttributes(node.attributes());

    return call -> {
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
            sharing.share(gradient, taps, x, dx, plane * window.plane());
          }
        }
      };
    };
  }
}
