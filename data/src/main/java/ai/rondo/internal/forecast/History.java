package ai.rondo.internal.forecast;

import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Some columns of one series, from which a window can be cut that ends at any row. */
public final class History {
  /** The values by column and then by row, before and after filling. */
  private final double[][] known;

  private final double[][] values;
  private final int season;

  /**
   * In a column that is more like its last season than like its last row, a missing value is that
   * of a season before. Otherwise an absent Sunday would get Saturday's peak.
   *
   * @param known [rows, columns], with NaN where a value is missing
   * @param filled the same, with the last known value in each hole
   * @param season the rows in a season, or at most 1 for none
   */
  public History(Tensor known, Tensor filled, int season) {
    this.known = byColumn(known);
    this.values = byColumn(filled);
    this.season = Math.max(season, 1);
    for (int column = 0; season > 1 && column < values.length; column++) {
      double[] x = values[column];
      boolean seasonal = Seasons.change(x, season, 0) < Seasons.change(x, 1, 0);
      for (int row = season; seasonal && row < x.length; row++) {
        x[row] = isKnown(row, column) ? x[row] : x[row - season];
      }
    }
  }

  public int rows() {
    return values[0].length;
  }

  boolean isKnown(int row, int column) {
    return !Double.isNaN(known[column][row]);
  }

  double value(int row, int column) {
    return values[column][row];
  }

  /**
   * Returns [length, columns], the rows before {@code end}. Where that reaches back beyond the
   * first row, the first season is repeated along the trend of the rows before {@code end}.
   */
  public double[] window(int end, int length) {
    int period = end >= season ? season : 1;
    double[] window = new double[Math.multiplyExact(length, values.length)];
    for (int column = 0; column < values.length; column++) {
      double[] x = values[column];
      double trend = 0;
      for (int row = period; end < length && row < end; row++) {
        trend += (x[row] - x[row - period]) / (end - period);
      }
      double floor =
          end < length && Arrays.stream(x, 0, end).allMatch(v -> v >= 0)
              ? 0
              : Double.NEGATIVE_INFINITY;
      for (int row = end - length, at = column; row < end; row++, at += values.length) {
        window[at] =
            row >= 0
                ? x[row]
                : Math.max(
                    floor, x[Math.floorMod(row, period)] + trend * Math.floorDiv(row, period));
      }
    }
    return window;
  }

  /**
   * Returns the unit in which a column's errors count: the geometric mean of its standard deviation
   * and its mean change over a season. By the first alone a smooth trend would count for nothing,
   * and by the second alone it would outweigh all noisy series.
   */
  double unit(int column) {
    double[] x = values[column];
    double mean = Arrays.stream(x).average().orElseThrow();
    double deviation =
        Math.sqrt(Arrays.stream(x).map(v -> (v - mean) * (v - mean)).sum() / x.length);
    double change = Math.max(Seasons.change(x, x.length > season ? season : 1, 0), deviation / 20);
    double unit =
        Math.sqrt(deviation * change) + 1e-3 * Math.abs(mean) * (deviation == 0 ? 1 : 1e-2);
    return unit > 0 ? unit : 1;
  }

  private static double[][] byColumn(Tensor table) {
    double[] cells = table.toDoubleArray();
    int width = table.shape()[1];
    return IntStream.range(0, width)
        .mapToObj(
            column ->
                IntStream.range(0, cells.length / width)
                    .mapToDouble(row -> cells[row * width + column])
                    .toArray())
        .toArray(double[][]::new);
  }
}
