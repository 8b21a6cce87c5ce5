package ai.rondo.benchmark;

import ai.rondo.internal.timing.Latency;
import java.util.stream.IntStream;

/**
 * A measured row.
 *
 * @param row what was measured
 * @param ours the median time of our side, in nanoseconds
 * @param theirs that of the other side
 * @param speedUp the median of their time over ours, taken turn by turn
 * @param low the lower quartile of those ratios
 * @param high the upper quartile
 */
record Outcome(Row row, double ours, double theirs, double speedUp, double low, double high) {
  /** Summarises times that alternate: ours, theirs, ours, theirs. */
  static Outcome of(Row row, double... turns) {
    int pairs = turns.length / 2;
    double[] ratios =
        IntStream.range(0, pairs)
            .mapToDouble(i -> turns[2 * i + 1] / turns[2 * i])
            .sorted()
            .toArray();
    return new Outcome(
        row,
        median(turns, 0),
        median(turns, 1),
        Latency.of(ratios).median(),
        ratios[pairs / 4],
        ratios[pairs - 1 - pairs / 4]);
  }

  boolean misses() {
    return speedUp < row.target();
  }

  private static double median(double[] turns, int side) {
    return Latency.of(
            IntStream.range(0, turns.length / 2).mapToDouble(i -> turns[2 * i + side]).toArray())
        .median();
  }
}
