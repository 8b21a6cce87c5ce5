package ai.rondo.internal.timing;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/**
 * How long a call takes.
 *
 * @param calls how many calls were timed
 * @param median the median, in nanoseconds
 * @param percentile99 the time that 99% of the calls stayed within, in nanoseconds
 */
public record Latency(int calls, double median, double percentile99) {
  private static final long TURN_NANOS = 20_000_000;
  private static final int MOST_CALLS = 2_000_000;

  /** Times calls in short turns, so that whatever else the machine does slows them all alike. */
  public static List<Latency> measure(List<Runnable> calls, Duration total) {
    List<DoubleStream.Builder> samples =
        calls.stream().map(call -> DoubleStream.builder()).toList();
    long start = System.nanoTime();
    int count = 0;
    do {
      for (int i = 0; i < calls.size(); i++) {
        long turn = System.nanoTime();
        long after;
        do {
          long before = System.nanoTime();
          calls.get(i).run();
          after = System.nanoTime();
          samples.get(i).add((double) (after - before));
          count++;
        } while (after - turn < TURN_NANOS);
      }
    } while (System.nanoTime() - start < total.toNanos() && count < MOST_CALLS);
    return samples.stream().map(sample -> of(sample.build().toArray())).toList();
  }

  /** Summarises at least one time, in nanoseconds. */
  public static Latency of(double... nanos) {
    double[] sorted = Arrays.stream(nanos).sorted().toArray();
    int n = sorted.length;
    return new Latency(
        n, (sorted[(n - 1) / 2] + sorted[n / 2]) / 2, sorted[(int) Math.ceil(0.99 * n) - 1]);
  }

  /** Formats nanoseconds with three digits and a fitting unit. */
  public static String format(double nanos) {
    if (nanos < 999.5e3) {
      return String.format(Locale.ROOT, "%.3g µs", nanos / 1e3);
    }
    return nanos < 999.5e6
        ? String.format(Locale.ROOT, "%.3g ms", nanos / 1e6)
        : String.format(Locale.ROOT, "%.2f s", nanos / 1e9);
  }
}
