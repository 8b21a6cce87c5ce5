package ai.rondo.internal.fit;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.Map;

/**
 * Recognises windows that the caller has cut from a series. A random split would validate such
 * windows on rows that their neighbours were trained on.
 */
final class Overlap {
  private static final int PAIRS = 8;

  /** How many steps a window moves on from one sample to the next, and along which axis. */
  private record Move(int axis, int shift) {}

  private Overlap() {}

  /**
   * Returns how many of the samples before one share steps with it. That is 0 unless most samples
   * start with the end of the one before, by one same shift.
   */
  static int neighbours(Tensor array, int batchAxis) {
    int[] shape = array.shape();
    if (array.type() == ElementType.STRING || shape.length < 2 || shape[batchAxis] < 2) {
      return 0;
    }
    int pairs = Math.min(PAIRS, shape[batchAxis] - 1);
    Map<Move, Integer> votes = new HashMap<>();
    for (int pair = 0; pair < pairs; pair++) {
      int at = (int) ((long) pair * (shape[batchAxis] - 1) / pairs);
      Tensor earlier = Slices.take(array, batchAxis, new int[] {at});
      double[] first = earlier.toDoubleArray();
      double[] second = Slices.take(array, batchAxis, new int[] {at + 1}).toDoubleArray();
      int[] strides = Shapes.strides(earlier.shape());
      for (int axis = 0; axis < shape.length; axis++) {
        for (int shift = 1; axis != batchAxis && shift < shape[axis]; shift++) {
          if (continues(first, second, strides[axis], shape[axis], shift)) {
            votes.merge(new Move(axis, shift), 1, Integer::sum);
          }
        }
      }
    }
    return votes.keySet().stream()
        .filter(move -> 4 * votes.getOrDefault(move, 0) >= 3 * pairs)
        .mapToInt(move -> (shape[move.axis()] - 1) / move.shift())
        .max()
        .orElse(0);
  }

  /** Padding is alike in any two samples, so the shared steps must hold more than one value. */
  private static boolean continues(
      double[] first, double[] second, int stride, int steps, int shift) {
    boolean varies = false;
    for (int block = 0; block < first.length; block += steps * stride) {
      for (int i = block; i < block + (steps - shift) * stride; i++) {
        if (Double.compare(second[i], first[i + shift * stride]) != 0) {
          return false;
        }
        varies |= Double.compare(second[i], second[0]) != 0;
      }
    }
    return varies;
  }
}
