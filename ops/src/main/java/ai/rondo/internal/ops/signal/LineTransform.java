package ai.rondo.internal.ops.signal;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Transforms one line of a tensor at a time: {@link #load} it, {@link #run}, and {@link #store} the
 * result. An inverse transform here has the opposite sign, and no scale.
 */
final class LineTransform {
  /**
   * Where the numbers of a line lie in a tensor.
   *
   * @param count how many there are; the rest of the transform's length counts as zeros
   * @param parts 1 for real numbers, and 2 for complex ones
   * @param step the distance from one to the next
   */
  record Line(int count, int parts, int step) {}

  private final int n;
  private final Line input;
  private final Fft fft;
  private final Buffer values;
  private final Pace pace;

  /** −1 for an inverse transform, which is the forward one between two conjugations. */
  private final double conjugation;

  /** Present if pairs of real numbers go through a complex transform of half the length. */
  private final @Nullable Buffer halfRoots;

  LineTransform(Call call, int n, boolean inverse, Line input) {
    this.n = n;
    this.input = input;
    pace = new Pace(call);
    conjugation = inverse ? -1 : 1;
    values = call.scratch(ElementType.DOUBLE, n, 2);
    halfRoots = input.parts == 1 && n % 2 == 0 ? Fft.roots(call, n / 4 + 1, n) : null;
    fft = Fft.of(call, halfRoots == null ? n : n / 2);
  }

  /** Returns the customary count for one line: 5·n·log₂ n, or half that for real numbers. */
  long flops() {
    return Math.round(2.5 * input.parts * n * Math.log(n) / Math.log(2));
  }

  /** Reads the line that starts at an index, each number times its weight if there are any. */
  void load(Buffer x, int at, @Nullable Buffer weights) {
    double[] line = values.doubles();
    int width = halfRoots == null ? 2 : 1;
    Arrays.fill(line, 0, width * n, 0);
    for (int j = 0; j < input.count; j++) {
      double weight = weights == null ? 1 : weights.get(j);
      line[width * j] = weight * x.get(at + j * input.step);
      if (input.parts == 2) {
        line[2 * j + 1] = conjugation * weight * x.get(at + j * input.step + 1);
      }
    }
  }

  void run() {
    pace.advance(n);
    fft.transform(values.doubles());
    if (halfRoots != null) {
      unpack(values.doubles(), halfRoots.doubles());
    }
  }

  /** Separates the spectra of the even and of the odd samples, and joins them into the whole. */
  private void unpack(double[] z, double[] w) {
    z[n] = z[0];
    z[n + 1] = z[1];
    for (int a = 0, b = n; a <= b; a += 2, b -= 2) {
      double evenRe = (z[a] + z[b]) / 2;
      double evenIm = (z[a + 1] - z[b + 1]) / 2;
      double oddRe = (z[a + 1] + z[b + 1]) / 2;
      double oddIm = (z[b] - z[a]) / 2;
      double turnedRe = oddRe * w[a] - oddIm * w[a + 1];
      double turnedIm = oddRe * w[a + 1] + oddIm * w[a];
      z[b] = evenRe - turnedRe;
      z[b + 1] = turnedIm - evenIm;
      z[a] = evenRe + turnedRe;
      z[a + 1] = evenIm + turnedIm;
    }
  }

  /** Returns the real part (0) or the imaginary part (1) of one number of the result. */
  double result(int k, int part) {
    boolean mirrored = halfRoots != null && k > n / 2;
    double value = values.doubles()[2 * (mirrored ? n - k : k) + part];
    // Adding zero keeps the sign off the imaginary part of a real bin, where it would flip a phase.
    return (part == 0 ? value : mirrored ? -conjugation * value : conjugation * value) + 0.0;
  }

  /** Writes the result, times a scale and its weights. A real line gets the real parts. */
  void store(Buffer y, int at, Line output, double scale, @Nullable Buffer weights) {
    for (int k = 0; k < output.count; k++) {
      double weight = weights == null ? scale : scale * weights.get(k);
      y.set(at + k * output.step, weight * result(k, 0));
      if (output.parts == 2) {
        y.set(at + k * output.step + 1, weight * result(k, 1));
      }
    }
  }
}
