package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.tensor.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * The largest element of each window, and where it first occurs. NaN counts as the largest. A
 * window that sees only padding gives the type's lowest value, at index −1.
 */
public final class MaxPool extends Pool {
  private final @Nullable Buffer indices;
  private final boolean columnMajor;

  private MaxPool(
      Call call, Workers workers, Window window, boolean wantsIndices, boolean columnMajor) {
    super(call, workers, window);
    this.indices = wantsIndices ? call.output(1, ElementType.INT64, y.shape()) : null;
    this.columnMajor = columnMajor;
  }

  public static Operator create(NodeDefinition node) {
    WindowAttributes attributes = new WindowAttributes(node.attributes());
    boolean columnMajor = node.attributes().getFlag("storage_order");
    boolean wantsIndices = node.outputCount() > 1 && node.wants(1);
    Backend backend = node.backend();
    return call -> {
      Window window = attributes.pooling(call.describe(0));
      if (wantsIndices || !SlidingPools.suit(window, call.describe(0))) {
        return new MaxPool(call, backend.workers(), window, wantsIndices, columnMajor);
      }
      call.useBackEnd();
      return SlidingPools.max(
          call, backend, window, call.input(0), SlidingPools.output(call, window));
    };
  }

  @Override
  void pool(Taps taps, int xAt, int yAt) {
    double largest = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < taps.count(); i++) {
      largest = Math.max(largest, x.get(xAt + taps.source(i)));
    }
    y.set(yAt, largest);
    if (indices != null) {
      indices.longs()[yAt] = indexOf(largest, taps, xAt);
    }
  }

  private int indexOf(double largest, Taps taps, int xAt) {
    for (int i = 0; i < taps.count(); i++) {
      double value = x.get(xAt + taps.source(i));
      if (value == largest || Double.isNaN(value)) {
        return xAt + (columnMajor ? toColumnMajor(taps.source(i)) : taps.source(i));
      }
    }
    return -1;
  }

  private int toColumnMajor(int rowMajor) {
    int index = 0;
    for (int i = window.rank() - 1; i >= 0; i--) {
      int size = window.axis(i).input();
      index = index * size + rowMajor % size;
      rowMajor /= size;
    }
    return index;
  }
}
