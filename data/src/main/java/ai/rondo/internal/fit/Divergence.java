package ai.rondo.internal.fit;

import ai.rondo.error.NonFiniteLossException;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/**
 * Judges a run by its loss on a few fixed training samples, before and after. The losses that the
 * steps report would not do: each precedes its update, so none sees what the last update did.
 */
public final class Divergence {
  private static final int PROBE_SAMPLES = 32;

  private final DoubleSupplier currentLoss;
  private boolean started;
  private double first;
  private double kept;

  /** Takes what measures the loss of the {@link #probe} under the current weights. */
  public Divergence(DoubleSupplier currentLoss) {
    this.currentLoss = currentLoss;
  }

  /** Picks at least a batch of samples, evenly spread, or all of them if there are fewer. */
  public static List<Integer> probe(List<Integer> samples, int batchSize) {
    int count = Math.min(samples.size(), Math.max(PROBE_SAMPLES, batchSize));
    return IntStream.range(0, count)
        .mapToObj(i -> samples.get((int) ((long) i * samples.size() / count)))
        .toList();
  }

  /** Measures the first loss, unless that has been done. */
  public void start() {
    if (!started) {
      first = measure();
      kept = first;
      started = true;
    }
  }

  /** Returns the loss under the current weights. */
  public double measure() {
    return currentLoss.getAsDouble();
  }

  /** Notes the loss of the weights that are now the run's result. */
  public void keep(double loss) {
    kept = loss;
  }

  /** The 1 leaves room for a model that starts at almost no loss, which any step multiplies. */
  public boolean isDiverged(double loss) {
    return Double.isFinite(first) && !(loss <= first + 9 * Math.abs(first) + 1);
  }

  /** Returns the result's loss as a multiple of the first. */
  public double ratio() {
    return ratio(first, kept);
  }

  /** Returns a later loss as a multiple of an earlier one. A custom loss may be negative. */
  public static double ratio(double earlier, double later) {
    return later == earlier ? 1 : 1 + (later - earlier) / Math.abs(earlier);
  }

  /** Throws if the result has diverged. */
  public void check() {
    if (isDiverged(kept)) {
      throw new NonFiniteLossException(
          String.format(
              Locale.ROOT,
              "training has diverged: the loss went from %.3g to %.3g; lower the learning rate",
              first,
              kept));
    }
  }
}
