package ai.rondo.benchmark;

import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.Tolerance;
import ai.rondo.internal.kernel.WarmUp;
import ai.rondo.tensor.Value;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Calls that do the same work, to be timed against each other.
 *
 * @param sides the call that the row is about, and then those that it is compared with
 * @param cleanUp frees what the calls hold outside this process
 */
record Duel(List<Supplier<?>> sides, Runnable cleanUp) {
  Duel(Supplier<?>... sides) {
    this(List.of(sides));
  }

  Duel(List<Supplier<?>> sides) {
    this(sides, () -> sides.forEach(Duel::release));
  }

  /**
   * A side that holds memory off the heap.
   *
   * @param call makes one call
   * @param release frees the memory
   */
  record Holding(Supplier<?> call, Runnable release) implements Supplier<Object> {
    @Override
    public Object get() {
      return call.get();
    }
  }

  private static void release(Supplier<?> side) {
    if (side instanceof Holding holding) {
      holding.release().run();
    }
  }

  /**
   * Runs the sides until their code is compiled, and says whether that happened in time. Each gets
   * a few milliseconds in turn, so that a slow rival does not starve a fast call of warm-up.
   */
  boolean warmUp(Duration limit) {
    return WarmUp.untilCompiled(() -> sides.forEach(side -> turn(side, 10)), limit);
  }

  /** Repeats a call for some time, and returns the nanoseconds that it takes on average. */
  static double turn(Supplier<?> side, long millis) {
    long start = System.nanoTime();
    long calls = 0;
    long spent;
    do {
      Objects.requireNonNull(side.get());
      calls++;
      spent = System.nanoTime() - start;
    } while (spent < 1_000_000 * millis);
    return (double) spent / calls;
  }

  /** Refuses to time two calls whose outputs differ. */
  static void requireAgreement(
      Map<String, ? extends Value> ours, Map<String, ? extends Value> theirs, Tolerance tolerance) {
    for (Map.Entry<String, Comparison> output : tolerance.compare(ours, theirs).entrySet()) {
      if (!output.getValue().matches()) {
        throw new IllegalStateException("output " + output.getKey() + ": " + output.getValue());
      }
    }
  }
}
