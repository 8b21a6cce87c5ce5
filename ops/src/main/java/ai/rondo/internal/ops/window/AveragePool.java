package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;

/** The mean of each window. One that sees only padding gives 0. */
public final class AveragePool extends Pool {
  private final boolean countsPadding;

  private AveragePool(Call call, Workers workers, Window window, boolean countsPadding) {
    super(call, workers, window);
    this.countsPadding = countsPadding;
  }

  public static Operator create(NodeDefinition node) {
    WindowAttributes attributes = new WindowAttributes(node.attributes());
    boolean countsPadding = node.attributes().getFlag("count_include_pad");
    Backend backend = node.backend();
    return call -> {
      Window window = attributes.pooling(call.describe(0));
      if (!SlidingPools.suit(window, call.describe(0))) {
        return new AveragePool(call, backend.workers(), window, countsPadding);
      }
      call.useBackEnd();
      return SlidingPools.average(call, backend, window, countsPadding);
    };
  }

  @Override
  void pool(Taps taps, int xAt, int yAt) {

    double sum = 0;
    for (int i = 0; i < taps.count(); i++) {
      sum += x.get(xAt + taps.source(i));
    }
    y.set(yAt, sum / Math.max(1, countsPadding ? taps.paddedCount() : taps.count()));
  }
}
