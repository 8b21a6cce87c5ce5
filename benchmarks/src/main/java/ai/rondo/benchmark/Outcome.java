package ai.rondo.benchmark;

import ai.rondo.internal.timing.Latency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A row as measured in one column.
 *
 * @param nanos the median time of our side
 * @param speedUps for each rival, the median of its time over ours, taken round by round
 */
record Outcome(double nanos, Map<String, Double> speedUps) {
  /** Summarises rounds of turns, in each of which our side goes first and then each rival. */
  static Outcome of(List<String> rivals, double... turns) {
    int sides = 1 + rivals.size();
    int[] rounds = IntStream.range(0, turns.length / sides).map(round -> round * sides).toArray();
    Map<String, Double> speedUps = new HashMap<>();
    for (String rival : rivals) {
      int side = 1 + rivals.indexOf(rival);
      double[] ratios =
          IntStream.of(rounds).mapToDouble(at -> turns[at + side] / turns[at]).toArray();
      speedUps.put(rival, Latency.of(ratios).median());
    }
    return new Outcome(
        Latency.of(IntStream.of(rounds).mapToDouble(at -> turns[at]).toArray()).median(), speedUps);
  }

  /** Returns the fastest rival, or {@code ""} if there is none. */
  String against() {
    return speedUps.entrySet().stream()
        .min(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse("");
  }

  /** Returns the speed-up over the fastest rival, or NaN if there is none. */
  double speedUp() {
    return over(against());
  }

  /** Returns the speed-up over a rival, or NaN if that wasn't timed. */
  double over(String rival) {
    return speedUps.getOrDefault(rival, Double.NaN);
  }
}
