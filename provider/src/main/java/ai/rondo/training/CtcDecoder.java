package ai.rondo.training;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads the labels that the scores of a model trained with {@linkplain Loss#ctc CTC} spell. It
 * takes the best class of each step, joins repeats and drops blanks. It is safe to share between
 * threads.
 *
 * @since 0.2.0
 */
public final class CtcDecoder {
  private final int blank;
  private final int timeAxis;

  private CtcDecoder(int blank, int timeAxis) {
    this.blank = blank;
    this.timeAxis = timeAxis;
  }

  /**
   * Returns the greedy decoder.
   *
   * @param blank the class of the blank, often 0; -1 is the last class
   * @param timeAxis 0 for scores [T,N,C], and 1 for [N,T,C]
   */
  public static CtcDecoder greedy(int blank, int timeAxis) {
    if (timeAxis != 0 && timeAxis != 1) {
      throw new InvalidDataException("the time axis is " + timeAxis + ", expected 0 or 1");
    }
    return new CtcDecoder(blank, timeAxis);
  }

  /** Returns each row's labels, from logits, probabilities or their logarithms. */
  public List<int[]> decode(Tensor scores) {
    int[] shape = checkedShape(scores);
    int[] lengths = new int[shape[1 - timeAxis]];
    Arrays.fill(lengths, shape[timeAxis]);
    return decode(scores, Tensor.of(lengths, lengths.length));
  }

  /** As {@link #decode(Tensor)}, from only the first steps of each row. */
  public List<int[]> decode(Tensor scores, Tensor lengths) {
    int[] shape = checkedShape(scores);
    int rows = shape[1 - timeAxis];
    long[] steps = lengths.toLongArray();
    if (steps.length != rows || Arrays.stream(steps).anyMatch(n -> n < 0 || n > shape[timeAxis])) {
      throw new InvalidDataException(
          "the lengths are %s, expected %s numbers from 0 to %s"
              .formatted(Arrays.toString(steps), rows, shape[timeAxis]));
    }
    double[] values = scores.toDoubleArray();
    return IntStream.range(0, rows)
        .mapToObj(row -> decodeRow(values, shape, row, (int) steps[row]))
        .toList();
  }

  private int[] decodeRow(double[] scores, int[] shape, int row, int steps) {
    int[] strides = Shapes.strides(shape);
    int classes = shape[2];
    int[] path = new int[steps];
    for (int t = 0; t < steps; t++) {
      int start = row * strides[1 - timeAxis] + t * strides[timeAxis];
      for (int c = 0; c < classes; c++) {
        if (Double.isNaN(scores[start + c])) {
          throw new InvalidDataException("the scores of row " + row + " are NaN at step " + t);
        }
        path[t] = scores[start + c] > scores[start + path[t]] ? c : path[t];
      }
    }
    return IntStream.range(0, steps)
        .filter(t -> t == 0 || path[t] != path[t - 1])
        .map(t -> path[t])
        .filter(label -> label != Math.floorMod(blank, classes))
        .toArray();
  }

  private int[] checkedShape(Tensor scores) {
    int[] shape = scores.shape();
    if (shape.length != 3 || blank >= shape[2] || blank < -shape[2]) {
      throw new InvalidDataException(
          "the scores are %s, expected %s with a class %s for the blank"
              .formatted(Shapes.format(shape), timeAxis == 0 ? "[T,N,C]" : "[N,T,C]", blank));
    }
    return shape;
  }
}
