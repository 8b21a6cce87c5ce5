package ai.rondo.internal.ops.resize;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import org.jspecify.annotations.Nullable;

/** Resizes one axis of a tensor, which it sees as [outer, size, inner]. */
final class AxisPass {
  private final Interpolation interpolation;
  private final Stretch stretch;
  private final Pace pace;
  private final Buffer before;
  private final Buffer after;
  private final int outer;
  private final int inner;
  private final int taps;
  private final int[] indices;
  private final double[] weights;

  /** The weights as floats, if {@link #blendPairs} does the work. */
  private final float @Nullable [] pairWeights;

  /** How many positions are computed between two checks of the deadline. */
  private final int span;

  /** Plans the pass between two tensors that are not empty. */
  AxisPass(Call call, Interpolation interpolation, Stretch stretch, Buffer before, Buffer after) {
    this.interpolation = interpolation;
    this.stretch = stretch;
    this.before = before;
    this.after = after;
    pace = new Pace(call);
    outer = Shapes.size(before.shape(), 0, stretch.axis());
    inner = Shapes.size(before.shape(), stretch.axis() + 1, before.rank());
    taps = interpolation.taps(stretch);
    span = (int) Math.max(1, Pace.BLOCK / ((long) taps * inner));
    int size = Shapes.size(new int[] {stretch.to(), taps});
    call.context().charge((long) size * (Integer.BYTES + Double.BYTES + Float.BYTES));
    indices = new int[size];
    weights = new double[size];
    for (int x = 0; x < stretch.to(); x++) {
      interpolation.sample(stretch, x, indices, weights);
      pace.advance(taps);
    }
    pairWeights = taps == 2 && Storage.of(before.type()) == Storage.FLOATS ? pairWeights() : null;
    call.flops(interpolation.copies() ? 0 : 2L * outer * inner * size);
  }

  /**
   * A sample of weight 0 must not be read, or a NaN in it would spread. So that the loop needs no
   * test for that, such a pair becomes the other sample twice, at half its weight.
   */
  private float[] pairWeights() {
    float[] floats = new float[weights.length];
    for (int tap = 0; tap < weights.length; tap++) {
      int other = tap ^ 1;
      if (weights[other] == 0) {
        indices[other] = indices[tap];
        weights[tap] /= 2;
        weights[other] = weights[tap];
      }
      floats[tap] = (float) weights[tap];
      floats[other] = (float) weights[other];
    }
    return floats;
  }

  /** Resizes the tensor. Unless samples are only copied, it holds floats or doubles. */
  void forward(Object extrapolation) {
    for (int block = 0; block < outer; block++) {
      int from = block * stretch.from() * inner;
      int to = block * stretch.to() * inner;
      for (int first = 0, end; first < stretch.to(); first = end) {
        end = first + Math.min(span, stretch.to() - first);
        if (interpolation.copies()) {
          copy(from, to, first, end);
        } else if (pairWeights != null) {
          blendPairs(pairWeights, from, to, first, end);
        } else {
          blend(from, to, first, end);
        }
        for (int position = first; interpolation.crops() && position < end; position++) {
          if (interpolation.isOutside(stretch, position)) {
            Runs.fill(extrapolation, 0, after.array(), to + position * inner, inner);
          }
        }
        pace.advance((long) (end - first) * taps * inner);
      }
    }
  }

  private void copy(int from, int to, int first, int end) {
    if (inner == 1 && before.array() instanceof float[] x) {
      float[] y = after.floats();
      for (int p = first; p < end; p++) {
        y[to + p] = x[from + indices[p]];
      }
    } else {
      for (int p = first; p < end; p++) {
        Runs.copy(before.array(), from + indices[p] * inner, after.array(), to + p * inner, inner);
      }
    }
  }

  private void blendPairs(float[] w, int from, int to, int first, int end) {
    float[] x = before.floats();
    float[] y = after.floats();
    if (inner == 1) {
      for (int p = first; p < end; p++) {
        y[to + p] =
            w[2 * p] * x[from + indices[2 * p]] + w[2 * p + 1] * x[from + indices[2 * p + 1]];
      }
    } else {
      for (int p = first; p < end; p++) {
        int a = from + indices[2 * p] * inner;
        int b = from + indices[2 * p + 1] * inner;
        blendRows(w[2 * p], w[2 * p + 1], x, a, b, y, to + p * inner, inner);
      }
    }
  }

  private static void blendRows(
      float v, float w, float[] x, int a, int b, float[] y, int to, int n) {
    for (int i = 0; i < n; i++) {
      y[to + i] = v * x[a + i] + w * x[b + i];
    }
  }

  /** Adds up any number of taps. Both ways of doing so give the same bits. */
  private void blend(int from, int to, int first, int end) {
    if (inner == 1 && before.array() instanceof float[] x) {
      float[] y = after.floats();
      for (int p = first; p < end; p++) {
        float sum = 0;
        for (int tap = p * taps; tap < (p + 1) * taps; tap++) {
          sum += weights[tap] == 0 ? 0 : (float) weights[tap] * x[from + indices[tap]];
        }
        y[to + p] = sum;
      }
    } else {
      Runs.clear(after.array(), to + first * inner, (end - first) * inner);
      for (int p = first; p < end; p++) {
        for (int tap = p * taps; tap < (p + 1) * taps; tap++) {
          add(weights[tap], before, from + indices[tap] * inner, after, to + p * inner);
        }
      }
    }
  }

  /** Sends a gradient the other way. */
  void backward() {
    before.clear();
    for (int block = 0, from = 0; block < outer; block++) {
      for (int p = 0; p < stretch.to(); p++, from += inner) {
        if (!interpolation.isOutside(stretch, p)) {
          for (int tap = p * taps; tap < (p + 1) * taps; tap++) {
            add(weights[tap], after, from, before, (block * stretch.from() + indices[tap]) * inner);
          }
        }
        pace.advance((long) taps * inner);
      }
    }
  }

  /** A sample of weight 0 is left out, so that a NaN in it does not spread. */
  private void add(double weight, Buffer source, int from, Buffer target, int to) {
    if (weight == 0) {
      return;
    }
    if (source.array() instanceof float[] x) {
      float[] y = target.floats();
      float factor = (float) weight;
      for (int i = 0; i < inner; i++) {
        y[to + i] += factor * x[from + i];
      }
    } else {
      double[] x = source.doubles();
      double[] y = target.doubles();
      for (int i = 0; i < inner; i++) {
        y[to + i] += weight * x[from + i];
      }
    }
  }
}
