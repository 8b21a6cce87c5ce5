package ai.rondo.fuzz;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Exercises mutants of valid models. A mutant follows from its number, so a fault can be repeated.
 */
public final class GraphFuzzer {
  /** Far beyond the deadline of each run. */
  private static final long PATIENCE_SECONDS = 60;

  private final List<Specimen> seeds = Seeds.all();

  GraphFuzzer() {
    List.copyOf(seeds).forEach(seed -> Seeds.backward(seed).ifPresent(seeds::add));
  }

  /** Takes the number of the first mutant, and for how many seconds to go on. */
  public static void main(String[] args) throws InterruptedException {
    GraphFuzzer fuzzer = new GraphFuzzer();
    long first = Long.parseLong(args[0]);
    long start = System.nanoTime();
    long count = 0;
    long accepted = 0;
    for (;
        System.nanoTime() - start < TimeUnit.SECONDS.toNanos(Long.parseLong(args[1]));
        count += 100) {
      accepted += fuzzer.run(first + count, 100);
    }
    System.out.println(count + " mutants, of which " + accepted + " ran; no faults");
  }

  List<Specimen> seeds() {
    return seeds;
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
          .submit(() -> Exercise.run(mutant, number))
          .get(PATIENCE_SECONDS, TimeUnit.SECONDS)
          .isPresent();
    } catch (ExecutionException | TimeoutException e) {
      throw new AssertionError("mutant " + number + ": " + mutant, e);
    }
  }
}
