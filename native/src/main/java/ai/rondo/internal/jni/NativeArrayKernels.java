package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ArrayKernels;

/**
 * The element-wise kernels of arrays.c. Arithmetic on short runs stays in plain Java, which rounds
 * the same way. Java's scalar exp, log, sigmoid and tanh round differently, so those always call
 * into C.
 */
final class NativeArrayKernels extends NativeArrayCalls {
  /** Up to about this length, a plain loop of additions is quicker than a call. */
  private static final int SHORT = 64;

  /** Up to this length, Java's vector kernels are quicker than a call. */
  private static final int SHORT_FOR_VECTORS = 384;

  private final ArrayKernels<float[]> java;

  /** Takes the best kernels that Java has here. */
  NativeArrayKernels(ArrayKernels<float[]> java) {
    this.java = java;
  }

  @Override
  public ArrayKernels<float[]> forRunsOf(int n) {
    return n < SHORT_FOR_VECTORS && java.isVectorized() ? java : this;
  }

  @Override
  public boolean isVectorized() {
    return true;
  }

  @Override
  public void add(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.add(a, aAt, b, bAt, y, yAt, n);
    } else {
      binary(Binary.ADD, 0, a, aAt, b, bAt, y, yAt, n);
    }
  }

  @Override
  public void subtract(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.subtract(a, aAt, b, bAt, y, yAt, n);
    } else {
      binary(Binary.SUBTRACT, 0, a, aAt, b, bAt, y, yAt, n);
    }
  }

  @Override
  public void multiply(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.multiply(a, aAt, b, bAt, y, yAt, n);
    } else {
      binary(Binary.MULTIPLY, 0, a, aAt, b, bAt, y, yAt, n);
    }
  }

  @Override
  public void divide(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.divide(a, aAt, b, bAt, y, yAt, n);
    } else {
      binary(Binary.DIVIDE, 0, a, aAt, b, bAt, y, yAt, n);
    }
  }

  @Override
  public void rectify(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.rectify(a, aAt, b, bAt, y, yAt, n);
    } else {
      binary(Binary.RECTIFY, 0, a, aAt, b, bAt, y, yAt, n);
    }
  }

  @Override
  public void maximum(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.maximum(a, aAt, b, bAt, y, yAt, n);
    } else {
      binary(Binary.MAXIMUM, 0, a, aAt, b, bAt, y, yAt, n);
    }
  }

  @Override
  public void minimum(float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.minimum(a, aAt, b, bAt, y, yAt, n);
    } else {
      binary(Binary.MINIMUM, 0, a, aAt, b, bAt, y, yAt, n);
    }
  }

  @Override
  public void addScaled(double scale, float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.addScaled(scale, x, xAt, y, yAt, n);
    } else {
      binary(Binary.ADD_SCALED, scale, x, xAt, y, yAt, y, yAt, n);
    }
  }

  /** Takes two passes, unless the first would overwrite c. */
  @Override
  public void multiplyAdd(
      float[] a, int aAt, float[] b, int bAt, float[] c, int cAt, float[] y, int yAt, int n) {
    if (n < 2 * SHORT || unless(c, y) == null) {
      java.multiplyAdd(a, aAt, b, bAt, c, cAt, y, yAt, n);
    } else {
      multiply(a, aAt, b, bAt, y, yAt, n);
      add(y, yAt, c, cAt, y, yAt, n);
    }
  }

  @Override
  public void affine(double scale, double shift, float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.affine(scale, shift, x, xAt, y, yAt, n);
    } else {
      unary(Unary.AFFINE, scale, shift, x, xAt, y, yAt, n);
    }
  }

  @Override
  public void divideBy(double divisor, float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.divideBy(divisor, x, xAt, y, yAt, n);
    } else {
      unary(Unary.DIVIDE_BY, divisor, 0, x, xAt, y, yAt, n);
    }
  }

  @Override
  public void leak(double slope, float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT / 4) {
      super.leak(slope, x, xAt, y, yAt, n);
    } else {
      unary(Unary.LEAK, slope, 0, x, xAt, y, yAt, n);
    }
  }

  @Override
  public void clamp(double low, double high, float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT / 2 || Double.isNaN(low) || Double.isNaN(high)) {
      super.clamp(low, high, x, xAt, y, yAt, n);
    } else {
      unary(Unary.CLAMP, low, high, x, xAt, y, yAt, n);
    }
  }

  @Override
  public void abs(float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.abs(x, xAt, y, yAt, n);
    } else {
      unary(Unary.ABS, 0, 0, x, xAt, y, yAt, n);
    }
  }

  @Override
  public void flush(float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT) {
      super.flush(x, xAt, y, yAt, n);
    } else {
      unary(Unary.FLUSH, 0, 0, x, xAt, y, yAt, n);
    }
  }

  @Override
  public void hardSwish(float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT / 4) {
      super.hardSwish(x, xAt, y, yAt, n);
    } else {
      unary(Unary.HARD_SWISH, 0, 0, x, xAt, y, yAt, n);
    }
  }

  @Override
  public void sqrt(float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT / 2) {
      super.sqrt(x, xAt, y, yAt, n);
    } else {
      unary(Unary.SQRT, 0, 0, x, xAt, y, yAt, n);
    }
  }

  @Override
  public void sigmoid(float[] x, int xAt, float[] y, int yAt, int n) {
    unary(Unary.SIGMOID, 0, 0, x, xAt, y, yAt, n);
  }

  @Override
  public void tanh(float[] x, int xAt, float[] y, int yAt, int n) {
    unary(Unary.TANH, 0, 0, x, xAt, y, yAt, n);
  }

  @Override
  public void exp(float[] x, int xAt, float[] y, int yAt, int n) {
    unary(Unary.EXP, 0, 0, x, xAt, y, yAt, n);
  }

  @Override
  public void log(float[] x, int xAt, float[] y, int yAt, int n) {
    unary(Unary.LOG, 0, 0, x, xAt, y, yAt, n);
  }

  @Override
  public void oddPolynomial(double[] c, float[] x, int xAt, float[] y, int yAt, int n) {
    if (n < SHORT / 8) {
      super.oddPolynomial(c, x, xAt, y, yAt, n);
    } else {
      polynomial(c, x, xAt, y, yAt, n);
    }
  }

  @Override
  public double sum(float[] x, int xAt, int n) {
    return n < SHORT ? super.sum(x, xAt, n) : products(x, xAt, null, 0, n);
  }

  @Override
  public double dot(float[] a, int aAt, float[] b, int bAt, int n) {
    return n < SHORT ? super.dot(a, aAt, b, bAt, n) : products(a, aAt, b, bAt, n);
  }

  @Override
  public double largest(float[] x, int xAt, int n) {
    return n < WIDEST_VECTOR ? super.largest(x, xAt, n) : greatestOf(x, xAt, n);
  }

  @Override
  public void transpose(
      int rows, int columns, float[] x, int xAt, int xStride, float[] y, int yAt, int yStride) {
    if (rows < QUAD || columns < QUAD || (long) rows * columns < 2 * SHORT) {
      super.transpose(rows, columns, x, xAt, xStride, y, yAt, yStride);
    } else {
      swap(rows, columns, x, xAt, xStride, y, yAt, yStride);
    }
  }
}
