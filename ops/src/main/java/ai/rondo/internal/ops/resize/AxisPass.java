package ai.rondo.internal.ops.resize;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.ops.layout.Elements;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/** Resizes one axis of a tensor, which it sees as [outer, size, inner]. */
final class AxisPass {
  private final Interpolation interpolation;
  private final Stretch stretch;
  private final RunContext context;
  private final int outer;
  private final int inner;
  private final int taps;
  private final Buffer indices;
  private final Buffer weights;

  /** Plans the pass for a tensor that has this shape before it, and that is not empty. */
  AxisPass(Call call, Interpolation interpolation, Stretch stretch, int[] shape) {
    this.interpolation = interpolation;
    this.stretch = stretch;
    context = call.context();
    outer = Shapes.size(shape, 0, stretch.axis());
    inner = Shapes.size(shape, stretch.axis() + 1, shape.length);
    taps = interpolation.taps(stretch);
    indices = call.retained(ElementType.INT64, stretch.to(), taps);
    weights = call.retained(ElementType.DOUBLE, stretch.to(), taps);
    for (int x = 0; x < stretch.to(); x++) {
      interpolation.sample(stretch, x, indices.longs(), weights.doubles());
    }
    call.flops(interpolation.copies() ? 0 : 2L * outer * inner * weights.size());
  }

  /** Resizes x into y. Unless samples are only copied, both hold floats or doubles. */
  void forward(Object x, Object y, Object extrapolation) {
    for (int block = 0, to = 0; block < outer; block++) {
      context.checkCancelled();
      for (int position = 0; position < stretch.to(); position++, to += inner) {
        if (interpolation.crops() && interpolation.isOutside(stretch, position)) {
          Elements.fill(extrapolation, 0, y, to, inner);
        } else if (interpolation.copies()) {
          Elements.copy(x, source(block, position), y, to, inner);
        } else {
          Elements.clear(y, to, to + inner);
          for (int tap = position * taps; tap < (position + 1) * taps; tap++) {
            add(tap, x, source(block, tap), y, to);
          }
        }
      }
    }
  }

  /** Sends the gradient of y back to x. */
  void backward(Object dy, Object dx) {
    Elements.clear(dx, 0, outer * stretch.from() * inner);
    for (int block = 0, from = 0; block < outer; block++) {
      context.checkCancelled();
      for (int position = 0; position < stretch.to(); position++, from += inner) {
        if (!interpolation.isOutside(stretch, position)) {
          for (int tap = position * taps; tap < (position + 1) * taps; tap++) {
            add(tap, dy, from, dx, source(block, tap));
          }
        }
      }
    }
  }

  private int source(int block, int tap) {
    return (block * stretch.from() + (int) indices.longs()[tap]) * inner;
  }

  /** A sample of weight 0 is left out, so that a NaN in it does not spread. */
  private void add(int tap, Object source, int from, Object target, int to) {
    double weight = weights.doubles()[tap];
    for (int i = 0; i < inner && weight != 0; i++) {
      Storage.set(
          target, to + i, Storage.get(target, to + i) + weight * Storage.get(source, from + i));
    }
  }
}
