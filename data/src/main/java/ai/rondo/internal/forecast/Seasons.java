package ai.rondo.internal.forecast;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Finds after how many rows some series repeat themselves. */
public final class Seasons {
  /** A day of minutes. A longer season would need a window that is too slow to train. */
  private static final int LONGEST = 1440;

  private static final int LONGEST_WITHOUT_DATES = 400;
  private static final int MOST_SERIES = 20;
  private static final int MOST_ROWS = 5000;

  private Seasons() {}

  /**
   * Returns the season, or 1 if there is none. It is the calendar's shortest, unless the values
   * clearly repeat better after another: a week of hours, or a cycle that no calendar shows.
   *
   * @param columns the values of each target of each series
   * @param ofCalendar the calendar's seasons, shortest first
   * @param horizon the rows that must be left after one season
   */
  public static int find(List<double[]> columns, List<Integer> ofCalendar, int horizon) {
    int rows = columns.stream().mapToInt(values -> values.length).max().orElse(0);
    List<double[]> longest =
        columns.stream()
            .sorted(Comparator.comparingInt(values -> -values.length))
            .limit(MOST_SERIES)
            .toList();
    int season = 1;
    for (int lag : ofCalendar) {
      if (lag > 1
          && lag <= LONGEST
          && (season == 1
              ? rows >= 1.25 * lag + horizon
              : rows >= 4 * lag && change(longest, lag) < 0.9 * change(longest, season))) {
        season = lag;
      }
    }
    int cycle = cycle(longest, Math.min(rows / 3, LONGEST_WITHOUT_DATES));
    return cycle > 1
            && (season == 1 || change(longest, cycle) < 0.7 * change(longest, season) - 1e-6)
        ? cycle
        : season;
  }

  /**
   * Returns the first lag at which the change is far below its mean over all shorter lags, or 1. In
   * a trend or a random walk the change only grows with the lag.
   */
  private static int cycle(List<double[]> columns, int longest) {
    double[] ratios = new double[longest + 1];
    double sum = 0;
    double least = 1;
    for (int lag = 1; lag <= longest; lag++) {
      double change = change(columns, lag);
      sum += change;
      ratios[lag] = sum > 1e-6 ? change * lag / sum : 1;
      least = Math.min(least, ratios[lag]);
    }
    for (int lag = 2; lag <= longest; lag++) {
      if (ratios[lag] < Math.min(0.6, least + 0.1)
          && (lag == longest || ratios[lag] <= ratios[lag + 1])) {
        return lag;
      }
    }
    return 1;
  }

  /** Returns the mean change over a lag, less the trend, in units of each series' own steps. */
  private static double change(List<double[]> columns, int lag) {
    return columns.stream()
        .filter(x -> x.length > lag + 1)
        .mapToDouble(x -> change(x, lag, drift(x, lag)) / (change(x, 1, 0) + Double.MIN_NORMAL))
        .average()
        .orElse(0);
  }

  /** Returns the mean of |x[t] − x[t − lag] − drift|, or 0 for too few values. */
  static double change(double[] x, int lag, double drift) {
    int first = Math.max(lag, x.length - MOST_ROWS);
    double sum = 0;
    for (int t = first; t < x.length; t++) {
      sum += Math.abs(x[t] - x[t - lag] - drift);
    }
    return sum / Math.max(1, x.length - first);
  }

  private static double drift(double[] x, int lag) {
    return IntStream.range(Math.max(lag, x.length - MOST_ROWS), x.length)
        .mapToDouble(t -> x[t] - x[t - lag])
        .average()
        .orElse(0);
  }
}
