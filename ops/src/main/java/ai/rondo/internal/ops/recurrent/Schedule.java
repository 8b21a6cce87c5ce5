package ai.rondo.internal.ops.recurrent;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Which batch rows take part in each step. Rows are ranked from the longest to the shortest, so the
 * rows that are still running at any step are the first ones. Padding is therefore never read, and
 * costs nothing.
 *
 * <p>A <i>position</i> numbers the (step, rank) pairs that aren't padding, step by step.
 */
final class Schedule {
  private final int steps;
  private final int batch;
  private final @Nullable Buffer lengths;

  /** By rank: a row's steps of padding in the high half, and the row in the low half. */
  private final Buffer ranking;

  private boolean padded;
  private boolean reordered;

  Schedule(int steps, int batch, @Nullable Buffer lengths, Call call) {
    this.steps = steps;
    this.batch = batch;
    this.lengths = lengths;
    this.ranking = call.scratch(ElementType.INT64, lengths == null ? 0 : batch);
  }

  /** Reads the lengths of this run. */
  void update() {
    if (lengths == null) {
      return;
    }
    long[] keys = ranking.longs();
    padded = false;
    reordered = false;
    for (int row = 0; row < batch; row++) {
      long length = lengths.longs()[row];
      if (length < 0 || length > steps) {
        throw new InvalidDataException(
            "sequence_lens is " + length + " for batch row " + row + ", expected 0 to " + steps);
      }
      keys[row] = ((steps - length) << Integer.SIZE) | row;
      padded |= length < steps;
      reordered |= row > 0 && keys[row] < keys[row - 1];
    }
    if (reordered) {
      Arrays.sort(keys, 0, batch);
    }
  }

  /** Returns whether any row is shorter than T. */
  boolean hasPadding() {
    return padded;
  }

  /** Returns whether a row is longer than one before it, so that ranks differ from rows. */
  boolean isReordered() {
    return reordered;
  }

  /** Returns the batch row of a rank. */
  int row(int rank) {
    return reordered ? (int) ranking.longs()[rank] : rank;
  }

  /** Returns the length of the row of a rank. */
  int length(int rank) {
    return padded ? steps - (int) (ranking.longs()[rank] >> Integer.SIZE) : steps;
  }

  /** Returns how many rows take part in a step. */
  int rowsAt(int step) {
    int rows = batch;
    while (rows > 0 && length(rows - 1) <= step) {
      rows--;
    }
    return rows;
  }

  /** Returns the position of rank 0 in a step. */
  int position(int step) {
    if (!padded) {
      return step * batch;
    }
    int earlier = 0;
    for (int rank = 0; rank < batch; rank++) {
      earlier += Math.min(length(rank), step);
    }
    return earlier;
  }

  /** Returns the number of positions. */
  int positions() {
    return position(steps);
  }
}
