package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * {@link WeightNorm}'s V seen as [outer, count, inner]: {@code count} slices, each with a norm and
 * an element of G. Sums are taken in double, in which the squares of floats neither overflow nor
 * vanish.
 */
final class Slices {
  final int count;
  private final int outer;
  private final int inner;

  /** Checks that G fits V. */
  Slices(Buffer v, Buffer g, long axisAttribute) {
    if (g.rank() == 0) {
      outer = 1;
      count = 1;
      inner = v.size();
      return;
    }
    int axis = Shapes.axis(axisAttribute, v.rank());
    count = v.dim(axis);
    outer = v.size() == 0 ? 0 : Shapes.size(v.shape(), 0, axis);
    inner = v.size() == 0 ? 0 : Shapes.size(v.shape(), axis + 1, v.rank());
    int[] kept = new int[v.rank()];
    Arrays.fill(kept, 1);
    kept[axis] = count;
    boolean fits = Arrays.equals(g.shape(), kept) || (g.rank() == 1 && g.size() == count);
    g.check("G", fits, "[%s], %s or a scalar for V %s and axis %s", count, kept, v, axisAttribute);
  }

  /** Sets each slice's sum to its Σ a ⊙ b. */
  void dot(Buffer a, Buffer b, double[] sums) {
    Object left = a.array();
    Object right = b.array();
    Arrays.fill(sums, 0, count, 0);
    for (int run = 0; run < outer * count; run++) {
      double sum = 0;
      for (int at = run * inner; at < (run + 1) * inner; at++) {
        sum += Storage.get(left, at) * Storage.get(right, at);
      }
      sums[run % count] += sum;
    }
  }

  /** Sets y to a and b, with each slice times its scale, added up. An absent b counts as 0. */
  void combine(double[] aScales, Buffer a, double[] bScales, @Nullable Buffer b, Buffer y) {
    Object first = a.array();
    Object second = b == null ? null : b.array();
    Object result = y.array();
    for (int run = 0; run < outer * count; run++) {
      double aScale = aScales[run % count];
      double bScale = bScales[run % count];
      for (int at = run * inner; at < (run + 1) * inner; at++) {
        double value = aScale * Storage.get(first, at);
        Storage.set(result, at, second == null ? value : value + bScale * Storage.get(second, at));
      }
    }
  }
}
