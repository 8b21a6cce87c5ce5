package ai.rondo.internal.ops.signal;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/**
 * Bluestein's transform, for any length. With the chirp c[j] = exp(−πi · j² / n), the result is c ·
 * ((c · x) ∗ c̄), and two transforms of a power of two compute that convolution.
 */
final class ChirpFft implements Fft {
  private final int n;
  private final Fft padded;
  private final Buffer chirp;
  private final Buffer work;

  /** The transform of c̄, divided by its length for the way back. */
  private final Buffer filter;

  ChirpFft(Call call, int n) {
    this.n = n;
    int length = Shapes.dimension(Long.highestOneBit(4L * n - 3));
    padded = new MixedRadixFft(call, length);
    work = call.scratch(ElementType.DOUBLE, length, 2);
    chirp = call.retained(ElementType.DOUBLE, n, 2);
    filter = call.retained(ElementType.DOUBLE, length, 2);
    double[] c = chirp.doubles();
    double[] f = filter.doubles();
    Pace pace = new Pace(call);
    for (int j = 0; j < n; j++) {
      pace.advance(1);
      Fft.root((long) j * j % (2L * n), 2L * n, c, j);
      int mirror = (length - j) % length;
      f[2 * j] = c[2 * j] / length;
      f[2 * j + 1] = -c[2 * j + 1] / length;
      System.arraycopy(f, 2 * j, f, 2 * mirror, 2);
    }
    padded.transform(f);
  }

  @Override
  public void transform(double[] x) {
    double[] c = chirp.doubles();
    double[] f = filter.doubles();
    double[] y = work.doubles();
    for (int at = 0; at < 2 * n; at += 2) {
      MixedRadixFft.rotate(x[at], x[at + 1], c, at, y, at);
    }
    Arrays.fill(y, 2 * n, work.size(), 0);
    padded.transform(y);
    // The inverse transform is the forward one between two conjugations.
    for (int at = 0; at < work.size(); at += 2) {
      MixedRadixFft.rotate(y[at], y[at + 1], f, at, y, at);
      y[at + 1] = -y[at + 1];
    }
    padded.transform(y);
    for (int at = 0; at < 2 * n; at += 2) {
      MixedRadixFft.rotate(y[at], -y[at + 1], c, at, x, at);
    }
  }
}
