package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static jdk.incubator.vector.FloatVector.fromArray;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;

/** Kernels that fold a run into one number. */
final class VectorReductions {
  /** How many elements are summed in float before they join a total in double. */
  private static final int BLOCK = 32 * LANES;

  private static final float[] ONES = new float[LANES];
  private static final VectorShuffle<Float> BY_1 = VectorShuffle.iota(FLOATS, 1, 1, true);
  private static final VectorShuffle<Float> BY_2 = VectorShuffle.iota(FLOATS, 2, 1, true);
  private static final VectorShuffle<Float> BY_4 = VectorShuffle.iota(FLOATS, 4, 1, true);
  private static final VectorShuffle<Float> BY_8 = VectorShuffle.iota(FLOATS, 8, 1, true);

  static {
    Arrays.fill(ONES, 1);
  }

  private VectorReductions() {}

  /** Returns the largest of at least one vector's worth of elements. */
  static float largest(float[] x, int xAt, int n) {
    int last = n - LANES;
    FloatVector largest = fromArray(FLOATS, x, xAt + last);
    for (int i = 0; i < last; i += LANES) {
      largest = largest.max(fromArray(FLOATS, x, xAt + i));
    }
    return largest.reduceLanes(VectorOperators.MAX);
  }

  /** Returns Σ x over whole vectors. */
  static double sum(float[] x, int xAt, int n) {
    return products(x, xAt, ONES, 0, 0, n);
  }

  /** Returns Σ a ⊙ b over whole vectors. */
  static double dot(float[] a, int aAt, float[] b, int bAt, int n) {
    return products(a, aAt, b, bAt, 1, n);
  }

  private static double products(float[] a, int aAt, float[] b, int bAt, int bStep, int n) {
    double total = 0;
    for (int start = 0; start < n; start += BLOCK) {
      int end = Math.min(start + BLOCK, n);
      FloatVector sum = FloatVector.zero(FLOATS);
      for (int i = start; i < end; i += LANES) {
        sum = sum.add(fromArray(FLOATS, a, aAt + i).mul(fromArray(FLOATS, b, bAt + i * bStep)));
      }
      // This avoids reduceLanes, which adds in another order, and so rounds differently, once the
      // method is compiled.
      sum = sum.add(sum.rearrange(BY_1));
      sum = LANES > 2 ? sum.add(sum.rearrange(BY_2)) : sum;
      sum = LANES > 4 ? sum.add(sum.rearrange(BY_4)) : sum;
      sum = LANES > 8 ? sum.add(sum.rearrange(BY_8)) : sum;
      total += sum.lane(0);
      for (int lane = 16; lane < LANES; lane += 16) {
        total += sum.lane(lane);
      }
    }
    return total;
  }
}
