package ai.rondo.internal.ops.signal;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.tensor.ElementType;

/**
 * The forward Fourier transform of one length, in n·log n. Complex numbers are pairs of doubles,
 * the real part first. Its memory is the workspace's, so running it allocates nothing.
 */
interface Fft {
  /** Plans the transform of n complex numbers, for n of at least 1. */
  static Fft of(Call call, int n) {
    return MixedRadixFft.suits(n) ? new MixedRadixFft(call, n) : new ChirpFft(call, n);
  }

  /** Replaces x by y, where y[k] = Σ x[j] · exp(−2πi · jk / n). */
  void transform(double[] x);

  /** Writes exp(−2πi · k / n) to a table, exactly where that is ±1 or ±i. */
  static void root(long k, long n, double[] table, int index) {
    long quarter = 4 * k / n;
    double angle = Math.PI / 2 * (4 * k - quarter * n) / n;
    double cos = Math.cos(angle);
    double sin = Math.sin(angle);
    double sign = quarter < 2 ? 1 : -1;
    table[2 * index] = sign * (quarter % 2 == 0 ? cos : -sin);
    table[2 * index + 1] = -sign * (quarter % 2 == 0 ? sin : cos);
  }

  /** Returns a table of exp(−2πi · k / n) for the first so many k. */
  static Buffer roots(Call call, int count, int n) {
    Buffer table = call.retained(ElementType.DOUBLE, count, 2);
    Pace pace = new Pace(call);
    for (int k = 0; k < count; k++) {
      pace.advance(1);
      root(k, n, table.doubles(), k);
    }
    return table;
  }
}
