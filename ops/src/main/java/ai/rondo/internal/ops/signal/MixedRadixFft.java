package ai.rondo.internal.ops.signal;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.tensor.ElementType;

/**
 * Stockham's transform, for lengths whose prime factors are all small.
 *
 * <p>Each pass splits every sequence that is left into as many as its radix. It reads one array and
 * writes the other, and leaves the results in order, so no pass permutes them. In a pass, {@code
 * stride} sequences lie interleaved, and the operands of a butterfly lie {@code gap} apart. Both
 * count doubles, so they are twice the count of complex numbers.
 */
final class MixedRadixFft implements Fft {
  /** Above this radix, {@link ChirpFft} is quicker than the plain butterfly. */
  private static final int LARGEST_RADIX = 31;

  private static final double SIN_60 = Math.sqrt(0.75);
  private static final double COS_72 = Math.cos(0.4 * Math.PI);
  private static final double SIN_72 = Math.sin(0.4 * Math.PI);
  private static final double COS_144 = Math.cos(0.8 * Math.PI);
  private static final double SIN_144 = Math.sin(0.8 * Math.PI);

  private final int doubles;
  private final Buffer roots;
  private final Buffer work;
  private final Pace pace;

  MixedRadixFft(Call call, int n) {
    roots = Fft.roots(call, n, n);
    work = call.scratch(ElementType.DOUBLE, n, 2);
    doubles = work.size();
    pace = new Pace(call);
  }

  /** Returns whether a length has no large prime factor. */
  static boolean suits(int n) {
    int rest = n;
    for (int factor = 2; factor <= LARGEST_RADIX; factor++) {
      while (rest % factor == 0) {
        rest /= factor;
      }
    }
    return rest == 1;
  }

  @Override
  public void transform(double[] x) {
    double[] from = x;
    double[] to = work.doubles();
    for (int stride = 2; stride < doubles; ) {
      int radix = radix(doubles / stride);
      int gap = doubles / radix;
      switch (radix) {
        case 2 -> radix2(from, to, stride, gap);
        case 3 -> radix3(from, to, stride, gap);
        case 4 -> radix4(from, to, stride, gap);
        case 5 -> radix5(from, to, stride, gap);
        default -> anyRadix(from, to, stride, gap, radix);
      }
      double[] written = to;
      to = from;
      from = written;
      stride *= radix;
      pace.advance(doubles);
    }
    if (from != x) {
      System.arraycopy(from, 0, x, 0, doubles);
    }
  }

  private static int radix(int length) {
    int radix = length % 4 == 0 ? 4 : 2;
    while (length % radix != 0) {
      radix++;
    }
    return radix;
  }

  private void radix2(double[] x, double[] y, int stride, int gap) {
    double[] w = roots.doubles();
    for (int p = 0; p < gap; p += stride) {
      for (int a = p, to = 2 * p; a < p + stride; a += 2, to += 2) {
        y[to] = x[a] + x[a + gap];
        y[to + 1] = x[a + 1] + x[a + gap + 1];
        rotate(x[a] - x[a + gap], x[a + 1] - x[a + gap + 1], w, p, y, to + stride);
      }
    }
  }

  private void radix3(double[] x, double[] y, int stride, int gap) {
    double[] w = roots.doubles();
    for (int p = 0; p < gap; p += stride) {
      for (int a = p, to = 3 * p; a < p + stride; a += 2, to += 2) {
        int b = a + gap;
        int c = b + gap;
        double sumRe = x[b] + x[c];
        double sumIm = x[b + 1] + x[c + 1];
        double evenRe = x[a] - sumRe / 2;
        double evenIm = x[a + 1] - sumIm / 2;
        double oddRe = SIN_60 * (x[b] - x[c]);
        double oddIm = SIN_60 * (x[b + 1] - x[c + 1]);
        y[to] = x[a] + sumRe;
        y[to + 1] = x[a + 1] + sumIm;
        rotate(evenRe + oddIm, evenIm - oddRe, w, p, y, to + stride);
        rotate(evenRe - oddIm, evenIm + oddRe, w, 2 * p, y, to + 2 * stride);
      }
    }
  }

  private void radix4(double[] x, double[] y, int stride, int gap) {
    double[] w = roots.doubles();
    for (int p = 0; p < gap; p += stride) {
      for (int a = p, to = 4 * p; a < p + stride; a += 2, to += 2) {
        int b = a + gap;
        int c = b + gap;
        int d = c + gap;
        double acRe = x[a] + x[c];
        double acIm = x[a + 1] + x[c + 1];
        double bdRe = x[b] + x[d];
        double bdIm = x[b + 1] + x[d + 1];
        double evenRe = x[a] - x[c];
        double evenIm = x[a + 1] - x[c + 1];
        double oddRe = x[b] - x[d];
        double oddIm = x[b + 1] - x[d + 1];
        y[to] = acRe + bdRe;
        y[to + 1] = acIm + bdIm;
        rotate(evenRe + oddIm, evenIm - oddRe, w, p, y, to + stride);
        rotate(acRe - bdRe, acIm - bdIm, w, 2 * p, y, to + 2 * stride);
        rotate(evenRe - oddIm, evenIm + oddRe, w, 3 * p, y, to + 3 * stride);
      }
    }
  }

  private void radix5(double[] x, double[] y, int stride, int gap) {
    double[] w = roots.doubles();
    for (int p = 0; p < gap; p += stride) {
      for (int a = p, to = 5 * p; a < p + stride; a += 2, to += 2) {
        int b = a + gap;
        int c = b + gap;
        int d = c + gap;
        int e = d + gap;
        double beRe = x[b] + x[e];
        double beIm = x[b + 1] + x[e + 1];
        double cdRe = x[c] + x[d];
        double cdIm = x[c + 1] + x[d + 1];
        double even1Re = x[a] + COS_72 * beRe + COS_144 * cdRe;
        double even1Im = x[a + 1] + COS_72 * beIm + COS_144 * cdIm;
        double even2Re = x[a] + COS_144 * beRe + COS_72 * cdRe;
        double even2Im = x[a + 1] + COS_144 * beIm + COS_72 * cdIm;
        double odd1Re = SIN_72 * (x[b] - x[e]) + SIN_144 * (x[c] - x[d]);
        double odd1Im = SIN_72 * (x[b + 1] - x[e + 1]) + SIN_144 * (x[c + 1] - x[d + 1]);
        double odd2Re = SIN_144 * (x[b] - x[e]) - SIN_72 * (x[c] - x[d]);
        double odd2Im = SIN_144 * (x[b + 1] - x[e + 1]) - SIN_72 * (x[c + 1] - x[d + 1]);
        y[to] = x[a] + beRe + cdRe;
        y[to + 1] = x[a + 1] + beIm + cdIm;
        rotate(even1Re + odd1Im, even1Im - odd1Re, w, p, y, to + stride);
        rotate(even2Re + odd2Im, even2Im - odd2Re, w, 2 * p, y, to + 2 * stride);
        rotate(even2Re - odd2Im, even2Im + odd2Re, w, 3 * p, y, to + 3 * stride);
        rotate(even1Re - odd1Im, even1Im + odd1Re, w, 4 * p, y, to + 4 * stride);
      }
    }
  }

  private void anyRadix(double[] x, double[] y, int stride, int gap, int radix) {
    double[] w = roots.doubles();
    for (int p = 0; p < gap; p += stride) {
      for (int a = p, to = radix * p; a < p + stride; a += 2, to += 2) {
        pace.advance(radix);
        for (int k = 0; k < radix; k++) {
          double re = 0;
          double im = 0;
          for (int j = 0, power = 0; j < radix; j++) {
            int at = a + j * gap;
            re += x[at] * w[power * gap] - x[at + 1] * w[power * gap + 1];
            im += x[at] * w[power * gap + 1] + x[at + 1] * w[power * gap];
            power += power + k < radix ? k : k - radix;
          }
          rotate(re, im, w, k * p, y, to + k * stride);
        }
      }
    }
  }

  /** Stores the product of a complex number and one from a table. */
  static void rotate(double re, double im, double[] table, int at, double[] y, int to) {
    y[to] = re * table[at] - im * table[at + 1];
    y[to + 1] = re * table[at + 1] + im * table[at];
  }
}
