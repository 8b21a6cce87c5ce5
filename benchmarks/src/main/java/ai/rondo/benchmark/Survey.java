package ai.rondo.benchmark;

import java.time.Duration;
import java.util.Arrays;

/**
 * Measures rows in this JVM, which is far quicker than a fork for each.
 *
 * @param millis how long our side and one rival are measured for
 * @param warmUpMillis the longest wait for the JIT compiler
 */
record Survey(long millis, long warmUpMillis) {
  private static final long TURN_MILLIS = 10;

  Outcome duel(Row row) {
    Duel duel = row.duel();
    try {
      duel.warmUp(Duration.ofMillis(warmUpMillis));
      double[] turns = new double[row.sides() * (int) Math.max(1, millis / (2 * TURN_MILLIS))];
      Arrays.setAll(turns, turn -> Duel.turn(duel.sides().get(turn % row.sides()), TURN_MILLIS));
      return Outcome.of(row.rivals(), turns);
    } finally {
      duel.cleanUp().run();
    }
  }
}
