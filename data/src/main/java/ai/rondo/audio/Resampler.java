package ai.rondo.audio;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Changes a source's rate, by any ratio, with a sinc filter under a Kaiser window.
 *
 * <p>The filter is centred on each new sample, so it delays nothing. It is flat up to 94% of the
 * lower rate's Nyquist frequency, and takes at least 80 dB off everything above that frequency.
 */
final class Resampler implements Samples {
  /** The zero crossings of the sinc on each side of its centre. */
  private static final int CROSSINGS = 96;

  /**
   * The filter's cut-off, as a share of the lower rate's Nyquist frequency. Models listen up to the
   * very top: at 0.94, Silero VAD's probabilities moved by 0.1.
   */
  private static final double CUTOFF = 0.97;

  private static final double KAISER_BETA = 9;

  /** The entries of the table between two crossings, which are interpolated linearly. */
  private static final int FINENESS = 512;

  /** The weights for each place between two old samples are kept, up to this many in all. */
  private static final int MOST_KEPT = 1 << 21;

  private static final int BLOCK = 4096;
  private static final float[] TABLE = table();

  private final Samples source;
  private final int from;
  private final int to;

  /** The crossings that lie between two old samples. */
  private final double density;

  /** The old samples that the filter reaches on each side. */
  private final int reach;

  /** Old samples from number {@code start} on, with zeros before the first and after the last. */
  private final float[] old;

  private final Map<Integer, float[]> kept = new HashMap<>();
  private long start;
  private long total;
  private long next;

  Resampler(Samples source, int from, int to) {
    this.source = source;
    int common = BigInteger.valueOf(from).gcd(BigInteger.valueOf(to)).intValue();
    this.from = from / common;
    this.to = to / common;
    density = CUTOFF * Math.min(1, (double) to / from);
    reach = (int) Math.ceil(CROSSINGS / density);
    old = new float[2 * reach + BLOCK];
    start = -reach;
    fill(reach);
  }

  @Override
  public int read(float[] samples, int offset, int length) {
    for (int done = 0; done < length; done++) {
      long before = next * from / to;
      while (before + reach >= start + old.length) {
        System.arraycopy(old, BLOCK, old, 0, 2 * reach);
        start += BLOCK;
        fill(2 * reach);
      }
      if (before >= total) {
        return done;
      }
      int phase = (int) (next * from % to);
      float[] weights =
          2L * reach * to <= MOST_KEPT
              ? kept.computeIfAbsent(phase, this::weights)
              : weights(phase);
      int first = (int) (before - start) + 1 - reach;
      // Two sums let the additions overlap.
      double even = 0;
      double odd = 0;
      for (int i = 0; i < weights.length; i += 2) {
        even += old[first + i] * weights[i];
        odd += old[first + i + 1] * weights[i + 1];
      }
      samples[offset + done] = (float) (even + odd);
      next++;
    }
    return length;
  }

  /**
   * Returns the weights of the old samples around a new one that lies {@code phase / to} past one.
   */
  private float[] weights(int phase) {
    float[] weights = new float[2 * reach];
    for (int i = 0; i < weights.length; i++) {
      double distance = Math.abs(i + 1 - reach - (double) phase / to);
      weights[i] = (float) (density * weight(distance * density));
    }
    return weights;
  }

  private void fill(int offset) {
    int count = source.read(old, offset, old.length - offset);
    Arrays.fill(old, offset + count, old.length, 0);
    total += count;
  }

  private static double weight(double crossings) {
    double place = crossings * FINENESS;
    int index = (int) place;
    return index + 1 >= TABLE.length
        ? 0
        : TABLE[index] + (place - index) * (TABLE[index + 1] - TABLE[index]);
  }

  private static float[] table() {
    float[] table = new float[CROSSINGS * FINENESS + 1];
    double peak = bessel(KAISER_BETA);
    table[0] = 1;
    for (int i = 1; i < table.length; i++) {
      double angle = Math.PI * i / FINENESS;
      double edge = (double) i / (table.length - 1);
      double window = bessel(KAISER_BETA * Math.sqrt(1 - edge * edge)) / peak;
      table[i] = (float) (Math.sin(angle) / angle * window);
    }
    return table;
  }

  /** Returns the modified Bessel function I₀, from its power series. */
  private static double bessel(double x) {
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-12; k++) {
      term *= x * x / (4.0 * k * k);
      sum += term;
    }
    return sum;
  }
}
