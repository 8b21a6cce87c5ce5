package ai.rondo.internal.ops.resize;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/** Resizes one axis of a tensor, which it sees as [outer, size, inner]. */
final class AxisPass {
  private final Interpolation interpolation;
  private final Stretch stretch;
  private final RunContext context;
  private final Buffer before;
  private final Buffer after;
  private final int outer;
  private final int inner;
  private final int taps;
  private final Buffer indices;
  private final Buffer weights;

  /** Plans the pass between two tensors that are not empty. */
  AxisPass(Call call, Interpolation interpolation, Stretch stretch, Buffer before, Buffer after) {
    this.interpolation = interpolation;
    this.stretch = stretch;
    this.before = before;
    this.after = after;
    context = call.context();
    outer = Shapes.size(before.shape(), 0, stretch.axis());
    inner = Shapes.size(before.shape(), stretch.axis() + 1, before.rank());
    taps = interpolation.taps(stretch);
    indices = call.retained(ElementType.INT64, stretch.to(), taps);
    weights = call.retained(ElementType.DOUBLE, stretch.to(), taps);
    for (int x = 0; x < stretch.to(); x++) {
      interpolation.sample(stretch, x, indices.longs(), weights.doubles());
    }
    call.flops(interpolation.copies() ? 0 : 2L * outer * inner * weights.size());
  }

  /** Resizes the tensor. Unless samples are only copied, it holds floats or doubles. */
  void forward(Object extrapolation) {
    Object x = before.array();
    Object y = after.array();
    for (int block = 0, to = 0; block < outer; block++) {
      context.checkCancelled();
      for (int position = 0; position < stretch.to(); position++, to += inner) {
        if (interpolation.crops() && interpolation.isOutside(stretch, position)) {
          Runs.fill(extrapolation, 0, y, to, inner);
        } else if (interpolation.copies()) {
          Runs.copy(x, source(block, position), y, to, inner);
        } else {
          Runs.clear(y, to, inner);
          for (int tap = position * taps; tap < (position + 1) * taps; tap++) {
            add(tap, x, source(block, tap), y, to);
          }
        }
      }
    }
  }

  /** Sends a gradient the other way. */
  void backward() {
    before.clear();
    for (int block = 0, from = 0; block < outer; block++) {
      context.checkCancelled();
      for (int position = 0; position < stretch.to(); position++, from += inner) {
        if (!interpolation.isOutside(stretch, position)) {
          for (int tap = position * taps; tap < (position + 1) * taps; tap++) {
            add(tap, after.array(), from, before.array(), source(block, tap));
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
