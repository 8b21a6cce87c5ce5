package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.Op;
import java.util.Arrays;

/**
 * The loop of each {@link Op} and fold over floats on the heap. The vector kernels replace most of
 * them, and fall back on these for runs shorter than a vector.
 */
public class FloatArrayKernels {

  public final void map(
      Op op,
      double p,
      double q,
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      float[] y,
      int yAt,
      int n) {
    switch (op) {
      case FILL -> Arrays.fill(y, yAt, yAt + n, (float) p);
      case AFFINE -> affine(p, q, a, aAt, y, yAt, n);
      case DIVIDE_BY -> divideBy(p, a, aAt, y, yAt, n);
      case RECIPROCAL -> reciprocal(a, aAt, y, yAt, n);
      case LEAK -> leak(p, a, aAt, y, yAt, n);
      case CLAMP -> clamp(p, q, a, aAt, y, yAt, n);
      case LEVEL -> level((float) p, (float) q, a, aAt, y, yAt, n);
      case ABS -> abs(a, aAt, y, yAt, n);
      case FLUSH -> flush(a, aAt, y, yAt, n);
      case HARD_SWISH -> hardSwish(a, aAt, y, yAt, n);
      case SQRT -> sqrt(a, aAt, y, yAt, n);
      case SIGMOID -> sigmoid(a, aAt, y, yAt, n);
      case GATE -> gate(a, aAt, y, yAt, n);
      case TANH -> tanh(a, aAt, y, yAt, n);
      case EXP -> exp(a, aAt, y, yAt, n);
      case LOG -> log(a, aAt, y, yAt, n);
      case SIN -> sin(a, aAt, y, yAt, n);
      case COS -> cos(a, aAt, y, yAt, n);
      case ATAN -> atan(a, aAt, y, yAt, n);
      case POWER -> power(p, a, aAt, y, yAt, n);
      case RAISE -> raise((float) p, a, aAt, y, yAt, n);
      case ADD -> add(a, aAt, b, bAt, y, yAt, n);
      case SUBTRACT -> subtract(a, aAt, b, bAt, y, yAt, n);
      case MULTIPLY -> multiply(a, aAt, b, bAt, y, yAt, n);
      case DIVIDE -> divide(a, aAt, b, bAt, y, yAt, n);
      case RECTIFY -> rectify(a, aAt, b, bAt, y, yAt, n);
      case MAXIMUM -> maximum(a, aAt, b, bAt, y, yAt, n);
      case MINIMUM -> minimum(a, aAt, b, bAt, y, yAt, n);
      case ADD_SCALED -> addScaled((float) p, a, aAt, b, bAt, y, yAt, n);
      case HORNER -> horner((float) p, (float) q, a, aAt, b, bAt, y, yAt, n);
      default -> {
        for (int i = 0; i < n; i++) {
          y[yAt + i] = (float) op.of(p, q, a[aAt + i], b[bAt + i]);
        }
      }
    }
  }

  public void reciprocal(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = 1 / x[xAt + i];
    }
  }

  public void add(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] + b[bAt + i];
    }
  }

  public void subtract(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] - b[bAt + i];
    }
  }

  public void multiply(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] * b[bAt + i];
    }
  }

  public void divide(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] / b[bAt + i];
    }
  }

  public void divideBy(double divisor, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = x[xAt + i] / (float) divisor;
    }
  }

  public void rectify(float[] x, int xAt, float[] slope, int slopeAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      float value = x[xAt + i];
      y[yAt + i] = value < 0 ? value * slope[slopeAt + i] : value;
    }
  }

  public void leak(double slope, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      float value = x[xAt + i];
      y[yAt + i] = value < 0 ? value * (float) slope : value;
    }
  }

  public void maximum(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.max(a[aAt + i], b[bAt + i]);
    }
  }

  public void minimum(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.min(a[aAt + i], b[bAt + i]);
    }
  }

  public void abs(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.abs(x[xAt + i]);
    }
  }

  public void horner(
      float p, float q, float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = (a[aAt + i] * b[bAt + i] + p) * b[bAt + i] + q;
    }
  }

  public void affine(double scale, double shift, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = (float) scale * x[xAt + i] + (float) shift;
    }
  }

  public void addScaled(
      float scale, float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = scale * a[aAt + i] + b[bAt + i];
    }
  }

  public void clamp(double low, double high, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.min(Math.max(x[xAt + i], (float) low), (float) high);
    }
  }

  private static void level(float low, float high, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      float limited = Math.min(Math.max(Float.isNaN(x[xAt + i]) ? low : x[xAt + i], low), high);
      y[yAt + i] = limited + ByteMultiplier.ROUNDER - ByteMultiplier.ROUNDER;
    }
  }

  public void flush(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.abs(x[xAt + i]) < FloatMath.TINY ? 0 : x[xAt + i];
    }
  }

  public void hardSwish(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      float value = x[xAt + i];
      y[yAt + i] = value * Math.min(Math.max(value * (1f / 6) + 0.5f, 0), 1);
    }
  }

  public void sigmoid(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatMath.sigmoid(x[xAt + i], FloatMath.UNDERFLOW);
    }
  }

  public void gate(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatMath.sigmoid(x[xAt + i], FloatMath.SHUT);
    }
  }

  public void tanh(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatMath.tanh(x[xAt + i]);
    }
  }

  public void sqrt(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = (float) Math.sqrt(x[xAt + i]);
    }
  }

  public void exp(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatMath.exp(x[xAt + i]);
    }
  }

  public void log(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = (float) Math.log(x[xAt + i]);
    }
  }

  private static void sin(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatFunctions.sin(x[xAt + i]);
    }
  }

  private static void cos(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatFunctions.cos(x[xAt + i]);
    }
  }

  private static void atan(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatFunctions.atan(x[xAt + i]);
    }
  }

  private static void power(double exponent, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatFunctions.power(x[xAt + i], exponent);
    }
  }

  private static void raise(float base, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatFunctions.power(base, x[xAt + i]);
    }
  }

  public double largest(float[] x, int xAt, int n) {
    float largest = Float.NEGATIVE_INFINITY;
    for (int i = 0; i < n; i++) {
      largest = Math.max(largest, x[xAt + i]);
    }
    return largest;
  }

  public double sum(float[] x, int xAt, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += x[xAt + i];
    }
    return sum;
  }

  public double dot(float[] a, int aAt, float[] b, int bAt, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += (double) a[aAt + i] * b[bAt + i];
    }
    return sum;
  }
}
