package ai.rondo.benchmark;

import java.time.Duration;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Times the sides of a row in one fork. They take turns, one iteration each and ours first, so a
 * noisy machine slows all alike. JMH's mean over the iterations is therefore meaningless: {@link
 * Forks} reads them in rounds.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields, and calls the set-up methods.
public class DuelBenchmark {
  /** The row's id. */
  @Param("")
  public String row;

  /** See {@link Rows#all}. */
  @Param("")
  public String models;

  /** See {@link Rows#all}. */
  @Param("")
  public String python;

  /** See {@link Rows#all}. */
  @Param("")
  public String openVino;

  /** The longest wait for the JIT compiler. */
  @Param("10000")
  public long warmUpMillis;

  private Duel duel;
  private Supplier<?> turn;
  private int turns;

  /** Loads the row, checks its outputs and waits until its code is compiled. */
  @Setup(Level.Trial)
  public void load() {
    duel =
        Rows.all(models, python, openVino).stream()
            .filter(candidate -> candidate.id().equals(row))
            .findFirst()
            .orElseThrow()
            .duel();
    if (!duel.warmUp(Duration.ofMillis(warmUpMillis))) {
      System.err.println(
          "benchmark: the JIT compiler was still busy with " + row + "; raise --warm-up");
    }
  }

  /** Hands over to the next side. */
  @Setup(Level.Iteration)
  public void nextTurn() {
    turn = duel.sides().get(turns++ % duel.sides().size());
  }

  /** Makes one call. */
  @Benchmark
  public Object call() {
    return turn.get();
  }

  /** Frees what the row holds. */
  @TearDown(Level.Trial)
  public void unload() {
    duel.cleanUp().run();
  }
}
