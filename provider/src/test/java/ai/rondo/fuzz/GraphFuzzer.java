package ai.rondo.fuzz;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;

/**
 * Exercises mutants of valid models. A mutant follows from its number, so a fault can be repeated.
 */
final class GraphFuzzer {
  /** Far beyond the deadline of each run. */
  private static final long PATIENCE_SECONDS = 60;

  private final List<Specimen> seeds;
  private final BiFunction<Specimen, Long, Optional<?>> exercise;

  /**
   * Takes valid models, and what to do with a mutant and its number, such as {@link Exercise#run}.
   */
  GraphFuzzer(List<Specimen> seeds, BiFunction<Specimen, Long, Optional<?>> exercise) {
    this.seeds = seeds;
    this.exercise = exercise;
  }

  /** Exercises consecutive mutants, and returns how many of them gave outputs. */
  int run(long first, int count) throws InterruptedException {
    ExecutorService executor =
        Executors.newSingleThreadExecutor(
            task -> {
              Thread thread = new Thread(task);
              thread.setDaemon(true);
              return thread;
            });
    try {
      int accepted = 0;
      for (long number = first; number < first + count; number++) {
        accepted += exercise(number, executor) ? 1 : 0;
      }
      return accepted;
    } finally {
      executor.shutdownNow();
    }
  }

  private boolean exercise(long number, ExecutorService executor) throws InterruptedException {
    Specimen mutant = Mutator.mutate(seeds.get(Math.floorMod(number, seeds.size())), number);
    try {
      return executor
          .submit(() -> exercise.apply(mutant, number))
          .get(PATIENCE_SECONDS, TimeUnit.SECONDS)
          .isPresent();
    } catch (ExecutionException | TimeoutException e) {
      throw new AssertionError("mutant " + number + ": " + mutant, e);
    }
  }
}
