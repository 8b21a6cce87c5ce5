package ai.rondo.benchmark;

import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.Tolerance;
import ai.rondo.tensor.Value;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Calls that do the same work, to be timed against each other.
 *
 * @param sides the call that the row is about, and then those that it is compared with
 * @param cleanUp frees what the calls hold outside this process
 */
record Duel(List<Supplier<?>> sides, Runnable cleanUp) {
  Duel(Supplier<?>... sides) {
    this(List.of(sides), () -> {});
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
