package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.ArrayKernels;
import java.util.Arrays;

/** Plain loops over floats. The vector kernels fall back on them for runs shorter than a vector. */
public class FloatArrayKernels implements ArrayKernels<float[]> {
  private static final int STRIP = 64;

  @Override
  public void fill(double value, float[] y, int yAt, int n) {
    Arrays.fill(y, yAt, yAt + n, (float) value);
  }

  @Override
  public void add(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] + b[bAt + i];
    }
  }

  @Override
  public void subtract(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] - b[bAt + i];
    }
  }

  @Override
  public void multiply(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] * b[bAt + i];
    }
  }

  @Override
  public void divide(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] / b[bAt + i];
    }
  }

  @Override
  public void divideBy(double divisor, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = x[xAt + i] / (float) divisor;
    }
  }

  @Override
  public void rectify(float[] x, int xAt, float[] slope, int slopeAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      float value = x[xAt + i];
      y[yAt + i] = value < 0 ? value * slope[slopeAt + i] : value;
    }
  }

  @Override
  public void leak(double slope, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      float value = x[xAt + i];
      y[yAt + i] = value < 0 ? value * (float) slope : value;
    }
  }

  @Override
  public void maximum(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.max(a[aAt + i], b[bAt + i]);
    }
  }

  @Override
  public void minimum(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.min(a[aAt + i], b[bAt + i]);
    }
  }

  @Override
  public void abs(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.abs(x[xAt + i]);
    }
  }

  @Override
  public void multiplyAdd(
      float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = a[aAt + i] * b[bAt + i] + c[cAt + i];
    }
  }

  @Override
  public void affine(double scale, double shift, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = (float) scale * x[xAt + i] + (float) shift;
    }
  }

  @Override
  public void addScaled(double scale, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] += (float) scale * x[xAt + i];
    }
  }

  @Override
  public void clamp(double low, double high, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.min(Math.max(x[xAt + i], (float) low), (float) high);
    }
  }

  @Override
  public void flush(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = Math.abs(x[xAt + i]) < FloatMath.TINY ? 0 : x[xAt + i];
    }
  }

  @Override
  public void hardSwish(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      float value = x[xAt + i];
      y[yAt + i] = value * Math.min(Math.max(value * (1f / 6) + 0.5f, 0), 1);
    }
  }

  @Override
  public void sigmoid(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatMath.sigmoid(x[xAt + i]);
    }
  }

  @Override
  public void tanh(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatMath.tanh(x[xAt + i]);
    }
  }

  @Override
  public void sqrt(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = (float) Math.sqrt(x[xAt + i]);
    }
  }

  @Override
  public void exp(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = FloatMath.exp(x[xAt + i]);
    }
  }

  @Override
  public void log(float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      y[yAt + i] = (float) Math.log(x[xAt + i]);
    }
  }

  @Override
  public void oddPolynomial(double[] c, float[] x, int xAt, float[] y, int yAt, int n) {
    for (int i = 0; i < n; i++) {
      float value = x[xAt + i];
      float sum = (float) c[c.length - 1];
      for (int k = c.length - 2; k >= 0; k--) {
        sum = sum * (value * value) + (float) c[k];
      }
      y[yAt + i] = sum * value;
    }
  }

  @Override
  public double largest(float[] x, int xAt, int n) {
    float largest = Float.NEGATIVE_INFINITY;
    for (int i = 0; i < n; i++) {
      largest = Math.max(largest, x[xAt + i]);
    }
    return largest;
  }

  @Override
  public double sum(float[] x, int xAt, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += x[xAt + i];
    }
    return sum;
  }

  @Override
  public double dot(float[] a, int aAt, float[] b, int bAt, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      sum += (double) a[aAt + i] * b[bAt + i];
    }
    return sum;
  }

  /** Moves four rows at a time, through strips of columns whose lines of y stay cached. */
  @Override
  public void transpose(
      int rows, int columns, float[] x, int xAt, int xStride, float[] y, int yAt, int yStride) {
    for (int j = 0, width; j < columns; j += width) {
      width = Math.min(STRIP, columns - j);
      int i = 0;
      for (; i < rows - 3; i += 4) {
        transposeFour(width, x, xAt + i * xStride + j, xStride, y, yAt + j * yStride + i, yStride);
      }
      for (; i < rows; i++) {
        for (int k = j; k < j + width; k++) {
          y[yAt + k * yStride + i] = x[xAt + i * xStride + k];
        }
      }
    }
  }

  private static void transposeFour(
      int columns, float[] x, int xAt, int xStride, float[] y, int yAt, int yStride) {
    for (int j = xAt, to = yAt; j < xAt + columns; j++, to += yStride) {
      y[to] = x[j];
      y[to + 1] = x[j + xStride];
      y[to + 2] = x[j + 2 * xStride];
      y[to + 3] = x[j + 3 * xStride];
    }
  }
}
