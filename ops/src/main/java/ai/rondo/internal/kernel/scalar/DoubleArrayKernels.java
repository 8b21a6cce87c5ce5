package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.ArrayKernels;
import java.util.Arrays;

/** Plain loops over doubles, as accurate as {@link Math}. */
public final class DoubleArrayKernels implements ArrayKernels<double[]> {
  static final double TINY = 0x1p26 * Double.MIN_NORMAL;

  @Override
  public void fill(double value, double[] y, int yAt, int n) {
    Arrays.fill(y, yAt, yAt + n, value);
  }

  @Override
  public void add(double[] a, int aAt, double[] b, int bAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] + b[bAt + i];
    }
  }

  @Override
  public void subtract(double[] a, int aAt, double[] b, int bAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] - b[bAt + i];
    }
  }

  @Override
  public void multiply(double[] a, int aAt, double[] b, int bAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] * b[bAt + i];
    }
  }

  @Override
  public void divide(double[] a, int aAt, double[] b, int bAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] / b[bAt + i];
    }
  }

  @Override
  public void divideBy(double divisor, double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = x[xAt + i] / divisor;
    }
  }

  @Override
  public void rectify(
      double[] x, int xAt, double[] slope, int slopeAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      double value = x[xAt + i];
      y[yAt + i] = value < 0 ? value * slope[slopeAt + i] : value;
    }
  }

  @Override
  public void leak(double slope, double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      double value = x[xAt + i];
      y[yAt + i] = value < 0 ? value * slope : value;
    }
  }

  @Override
  public void maximum(double[] a, int aAt, double[] b, int bAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.max(a[aAt + i], b[bAt + i]);
    }
  }

  @Override
  public void minimum(double[] a, int aAt, double[] b, int bAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.min(a[aAt + i], b[bAt + i]);
    }
  }

  @Override
  public void abs(double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.abs(x[xAt + i]);
    }
  }

  @Override
  public void multiplyAdd(
      double[] a, int aAt, double[] b, int bAt, double[] c, int cAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] * b[bAt + i] + c[cAt + i];
    }
  }

  @Override
  public void affine(double scale, double shift, double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = scale * x[xAt + i] + shift;
    }
  }

  @Override
  public void addScaled(double scale, double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] += scale * x[xAt + i];
    }
  }

  @Override
  public void clamp(double low, double high, double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.min(Math.max(x[xAt + i], low), high);
    }
  }

  @Override
  public void flush(double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.abs(x[xAt + i]) < TINY ? 0 : x[xAt + i];
    }
  }

  @Override
  public void hardSwish(double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      double value = x[xAt + i];
      y[yAt + i] = value * Math.min(Math.max(value * (1.0 / 6) + 0.5, 0), 1);
    }
  }

  @Override
  public void sigmoid(double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = 1 / (1 + Math.exp(-x[xAt + i]));
    }
  }

  @Override
  public void tanh(double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.tanh(x[xAt + i]);
    }
  }

  @Override
  public void sqrt(double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.sqrt(x[xAt + i]);
    }
  }

  @Override
  public void exp(double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.exp(x[xAt + i]);
    }
  }

  @Override
  public void log(double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.log(x[xAt + i]);
    }
  }

  @Override
  public void oddPolynomial(double[] c, double[] x, int xAt, double[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      double value = x[xAt + i];
      double sum = c[c.length - 1];
      for (int k = c.length - 2; k >= 0; k--) {
        sum = sum * (value * value) + c[k];
      }
      y[yAt + i] = sum * value;
    }
  }

  @Override
  public double largest(double[] x, int xAt, int n) {
    double largest = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < n; i++) {
      largest = Math.max(largest, x[xAt + i]);
    }
    return largest;
  }

  @Override
  public double sum(double[] x, int xAt, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += x[xAt + i];
    }
    return sum;
  }

  @Override
  public double dot(double[] a, int aAt, double[] b, int bAt, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += a[aAt + i] * b[bAt + i];
    }
    return sum;
  }

  @Override
  public void transpose(
      int rows, int columns, double[] x, int xAt, int xStride, double[] y, int yAt, int yStride) {
    for (int j = 0; j < columns; j++) {
      for (int i = 0; i < rows; i++) {
        y[yAt + j * yStride + i] = x[xAt + i * xStride + j];
      }
    }
  }
}
