package ai.rondo.benchmark;

import ai.rondo.internal.timing.Latency;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A row as measured in one column.
 *
 * @param nanos the median time of our side
 * @param speedUps for each rival, the median of its time over ours, taken round by round
 */
record Outcome(double nanos, List<Double> speedUps) {
  /** Summarises rounds of turns, in each of which our side goes first and then each rival. */
  static Outcome of(int sides, double... turns) {
    int[] rounds = IntStream.range(0, turns.length / sides).map(round -> round * sides).toArray();
    return new Outcome(
        Latency.of(IntStream.of(rounds).mapToDouble(at -> turns[at]).toArray()).median(),
        IntStream.range(1, sides)
            .mapToObj(side -> IntStream.of(rounds).mapToDouble(at -> turns[at + side] / turns[at]))
            .map(ratios -> Latency.of(ratios.toArray()).median())
            .toList());
  }

  /** Returns the speed-up over the first rival. */
  double speedUp() {
    return speedUps.get(0);
  }
}
