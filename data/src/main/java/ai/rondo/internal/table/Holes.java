package ai.rondo.internal.table;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Deals with the missing values, which are NaN, of a table [rows, columns]. */
public final class Holes {
  private Holes() {}

  /** Returns the indices of the rows that lack no value. */
  public static int[] completeRows(Tensor table, Consumer<String> notes) {
    double[] values = table.toDoubleArray();
    int rows = table.shape()[0];
    int width = table.shape()[1];
    int[] complete =
        IntStream.range(0, rows)
            .filter(
                row ->
                    IntStream.range(0, width).noneMatch(i -> Double.isNaN(values[row * width + i])))
            .toArray();
    if (complete.length == 0) {
      throw new InvalidDataException(
          "every row lacks a value; CsvOptions.withColumns leaves out a column");
    }
    if (complete.length < rows) {
      notes.accept((rows - complete.length) + " of " + rows + " rows lack a value and are dropped");
    }
    return complete;
  }

  /**
   * Repeats a column's last value in each hole, so that no row learns of a later one. Only holes at
   * the very start take the first value that follows.
   */
  public static Tensor filled(Tensor table, List<String> names, Consumer<String> notes) {
    if (!table.type().isFloatingPoint()) {
      return table;
    }
    double[] values = table.toDoubleArray();
    int width = names.size();
    for (int column = 0; column < width; column++) {
      int first = column;
      while (first < values.length && Double.isNaN(values[first])) {
        first += width;
      }
      String name = "column \"" + names.get(column) + "\"";
      if (first >= values.length) {
        throw new InvalidDataException(
            name + " has no value at all; CsvOptions.withColumns leaves it out");
      }
      int holes = 0;
      for (int at = column; at < values.length; at += width) {
        if (Double.isNaN(values[at])) {
          values[at] = values[Math.max(first, at - width)];
          holes++;
        }
      }
      if (holes > 0) {
        notes.accept(
            name
                + " lacks "
                + holes
                + " of "
                + values.length / width
                + " values, each filled with the last known one; CsvOptions.withMissing chooses");
      }
    }
    return Tensor.wrap(values, table.shape());
  }
}
