package ai.rondo.internal.forecast;

import java.util.Comparator;
import java.util.stream.IntStream;

/** Forecasts that need no model: they repeat what has been. */
public final class Baselines {
  private Baselines() {}

  /**
   * Predicts the value {@code step} rows after {@code row} from the last season before that row.
   */
  public static double repeated(double[] values, int row, int step, int season) {
    return row < season ? values[row - 1] : values[row - season + step % season];
  }

  /**
   * Returns the lag, from 2 on, at which the changes from row to row differ least. Comparing
   * changes keeps a trend from favouring the shortest lag.
   */
  public static int bestLag(double[] values, int longest) {
    return IntStream.rangeClosed(2, Math.min(longest, values.length / 2))
        .boxed()
        .min(Comparator.comparingDouble(lag -> meanDifference(values, lag)))
        .orElse(1);
  }

  private static double meanDifference(double[] x, int lag) {
    return IntStream.range(lag + 1, x.length)
        .mapToDouble(t -> Math.abs((x[t] - x[t - 1]) - (x[t - lag] - x[t - lag - 1])))
        .average()
        .orElse(Double.POSITIVE_INFINITY);
  }
}
