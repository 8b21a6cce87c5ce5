package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.FourierKernel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Recognises the filters by which speech models spell out a short-time Fourier transform. */
final class FourierBasis {
  /** Below this, the plain convolution is as quick. */
  private static final int FEWEST_SAMPLES = 64;

  /** A weight may be off by this share of the window, which is two roundings to float. */
  private static final double TOLERANCE = 2.5e-7;

  private FourierBasis() {}

  /** Returns the basis that one channel's filters of n weights are, or null if they are none. */
  static FourierKernel.@Nullable Basis find(float[] w, int filters, int n, Backend backend) {
    int bins = n / 2 + 1;
    if (Integer.bitCount(n) != 1
        || n < FEWEST_SAMPLES
        || n > FourierKernel.MOST_SAMPLES
        || (filters != bins && filters != 2 * bins)) {
      return null;
    }
    double[] cosines = new double[n];
    double[] sines = new double[n];
    for (int t = 0; t < n; t++) {
      cosines[t] = Math.cos(2 * Math.PI * t / n);
      sines[t] = Math.sin(2 * Math.PI * t / n);
    }
    // The first cosine is the window itself. Sines alone show it where they reach a quarter turn.
    float[] table = Arrays.copyOf(w, 2 * n + 2);
    boolean hasCosines = matches(w, 0, table, 1, cosines);
    for (int t = 1; !hasCosines && t < n; t++) {
      int k = n / 4 / Integer.lowestOneBit(t);
      table[t] = k == 0 ? 0 : (float) (w[k * n + t] * sines[(k * t) & (n - 1)]);
    }
    int sinesAt = hasCosines ? (filters == bins ? -1 : bins) : 0;
    int sign = sinesAt < 0 || matches(w, sinesAt, table, 1, sines) ? 1 : -1;
    if ((!hasCosines && filters != bins)
        || (sign < 0 && !matches(w, sinesAt, table, sign, sines))) {
      return null;
    }
    for (int k = 0; k < bins; k++) {
      table[n + k] = (float) cosines[k];
      table[n + bins + k] = (float) sines[k];
    }
    return new FourierKernel.Basis(
        n, hasCosines ? 0 : -1, sinesAt, sign, backend.provider().resident(table));
  }

  private static boolean matches(float[] w, int first, float[] window, int sign, double[] wave) {
    for (int k = 0; k <= wave.length / 2; k++) {
      if (!matchesWave(w, (first + k) * wave.length, k, window, sign, wave)) {
        return false;
      }
    }
    return true;
  }

  private static boolean matchesWave(
      float[] w, int at, int k, float[] window, int sign, double[] wave) {
    boolean close = true;
    for (int t = 0; t < wave.length; t++) {
      close &=
          Math.abs(w[at + t] - sign * window[t] * wave[(k * t) & (wave.length - 1)])
              <= TOLERANCE * Math.abs(window[t]);
    }
    return close;
  }
}
