package ai.rondo.internal.ops.learning;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import java.util.stream.IntStream;

/**
 * Where an output has its rows and its steps.
 *
 * @param batch the axis of rows; for a single row without an axis, that of steps
 * @param time the axis of steps
 */
record StepAxes(int batch, int time) {
  /**
   * Returns the axes that the trainer has found in the model, checked against the output. Where the
   * model reveals neither, only the number of rows can tell the two apart.
   *
   * @param classAxis the axis of classes, or -1
   */
  static StepAxes of(Buffer output, int classAxis, int rows, LossSettings settings) {
    int[] free = IntStream.range(0, output.rank()).filter(axis -> axis != classAxis).toArray();
    Long givenTime = settings.timeAxis();
    if (rows == 1 && givenTime != null && settings.batchAxis() == null && free.length == 1) {
      return new StepAxes(free[0], free[0]);
    }
    output.check("the output", free.length >= 2, "an axis of rows and one of steps for lengths");
    Long givenBatch = settings.batchAxis();
    int time;
    if (givenTime != null) {
      time = LossSettings.position("time", givenTime, output);
    } else if (givenBatch != null) {
      time = givenBatch == free[0] ? free[1] : free[0];
    } else if (rows > 1 && output.dim(free[0]) == rows && output.dim(free[1]) == rows) {
      throw new InvalidDataException(
          "the output "
              + output
              + " has as many steps as rows, so they cannot be told apart; set the time axis"
              + " with Loss.withTimeAxis");
    } else {
      time = output.dim(free[0]) == rows ? free[1] : free[0];
    }
    int firstOther = time == free[0] ? free[1] : free[0];
    int batch =
        givenBatch != null ? LossSettings.position("batch", givenBatch, output) : firstOther;
    boolean fits = time != classAxis && output.dim(batch) == rows;
    output.check(
        "the output", fits, "%s rows along axis %s and steps along axis %s", rows, batch, time);
    return new StepAxes(batch, time);
  }

  /** Returns a row's length, after checking it against the steps that there are. */
  static int length(String meaning, Buffer lengths, int row, int most) {
    double length = lengths.get(row);
    if (!(length >= 0 && length <= most)) {
      throw new InvalidDataException(
          "the " + meaning + " of row " + row + " is " + (long) length + ", expected 0 to " + most);
    }
    return (int) length;
  }
}
