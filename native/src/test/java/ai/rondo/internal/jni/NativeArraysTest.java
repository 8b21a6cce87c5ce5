package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.internal.kernel.ArrayKernels;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NativeArraysTest {
  private static final ArrayKernels<float[]> SCALAR = Native.SCALAR.arrays();
  private static final float INFINITY = Float.POSITIVE_INFINITY;
  private static final int[] LENGTHS = {1, 9, 17, 33, 64, 65, 79, 131, 261};
  private static final float[] ODD = {0, -0f, Float.NaN, INFINITY, -INFINITY, 1e-40f, 1e30f, -95};
  private static final double[] SERIES = {1, -0.3, 0.02};

  /** Sets y from index 2 on, given a and b from index 1 on. */
  private interface Kernel {
    void run(ArrayKernels<float[]> k, float[] a, float[] b, float[] y, int n);
  }

  private static final List<Kernel> ARITHMETIC =
      List.of(
          (k, a, b, y, n) -> k.add(a, 1, b, 1, y, 2, n),
          (k, a, b, y, n) -> k.subtract(y, 2, b, 1, y, 2, n),
          (k, a, b, y, n) -> k.multiply(a, 1, y, 2, y, 2, n),
          (k, a, b, y, n) -> k.divide(a, 1, b, 1, y, 2, n),
          (k, a, b, y, n) -> k.rectify(a, 1, b, 1, y, 2, n),
          (k, a, b, y, n) -> k.maximum(a, 1, b, 1, y, 2, n),
          (k, a, b, y, n) -> k.minimum(a, 1, b, 1, y, 2, n),
          (k, a, b, y, n) -> k.multiplyAdd(a, 1, b, 1, y, 2, y, 2, n),
          (k, a, b, y, n) -> k.multiplyAdd(y, 2, b, 1, a, 1, y, 2, n),
          (k, a, b, y, n) -> k.addScaled(0.3, a, 1, y, 2, n),
          (k, a, b, y, n) -> k.affine(0.3, -2, a, 1, y, 2, n),
          (k, a, b, y, n) -> k.divideBy(0.3, y, 2, y, 2, n),
          (k, a, b, y, n) -> k.leak(0.1, a, 1, y, 2, n),
          (k, a, b, y, n) -> k.clamp(0, 2, a, 1, y, 2, n),
          (k, a, b, y, n) -> k.clamp(Double.NaN, 2, a, 1, y, 2, n),
          (k, a, b, y, n) -> k.abs(a, 1, y, 2, n),
          (k, a, b, y, n) -> k.flush(a, 1, y, 2, n),
          (k, a, b, y, n) -> k.hardSwish(a, 1, y, 2, n),
          (k, a, b, y, n) -> k.sqrt(a, 1, y, 2, n),
          (k, a, b, y, n) -> k.oddPolynomial(SERIES, a, 1, y, 2, n));

  private static final List<Kernel> CURVES =
      List.of(
          (k, a, b, y, n) -> k.sigmoid(a, 1, y, 2, n),
          (k, a, b, y, n) -> k.tanh(a, 1, y, 2, n),
          (k, a, b, y, n) -> k.exp(a, 1, y, 2, n),
          (k, a, b, y, n) -> k.log(a, 1, y, 2, n));

  private final ArrayKernels<float[]> kernels = Native.kernels().arrays();
  private final Random random = new Random(1);

  /**
   * Returns ordinary floats, among which two arrays of one length pair the odd ones differently.
   */
  private float[] mixed(int length, int turn) {
    float[] values = Native.floats(random, length, 8);
    for (int i = 1; i < length; i += 2) {
      values[i] = ODD[(i / 2 + turn * (i / 2 / ODD.length)) % ODD.length];
    }
    return values;
  }

  private float[][] both(Kernel kernel, int n) {
    float[] a = mixed(n + 1, 0);
    float[] b = mixed(n + 1, 1);
    float[] actual = Native.floats(random, n + 2, 8);
    float[] expected = actual.clone();
    kernel.run(kernels, a, b, actual, n);
    kernel.run(SCALAR, a, b, expected, n);
    return new float[][] {actual, expected};
  }

  @Test
  void arithmeticGivesTheScalarBits() {
    for (Kernel kernel : ARITHMETIC) {
      for (int n : LENGTHS) {
        float[][] y = both(kernel, n);
        assertThat(y[0]).as("kernel %d on %d", ARITHMETIC.indexOf(kernel), n).isEqualTo(y[1]);
      }
    }
  }

  @Test
  void curvesAreCloseToTheScalarOnes() {
    for (Kernel kernel : CURVES) {
      for (int n : LENGTHS) {
        float[][] y = both(kernel, n);
        for (int i = 0; i < y[0].length; i++) {
          if (Float.compare(y[0][i], y[1][i]) != 0) {
            assertThat(y[0][i] / y[1][i])
                .as("kernel %d at %d", CURVES.indexOf(kernel), i)
                .isCloseTo(1, within(1e-6f));
          }
        }
      }
    }
  }

  @Test
  void reductionsAgreeWithTheScalarOnes() {
    for (int n : LENGTHS) {
      float[] a = Native.floats(random, n + 1, 1);
      float[] b = Native.floats(random, n + 2, 1);
      assertThat(kernels.sum(a, 1, n)).isCloseTo(SCALAR.sum(a, 1, n), within(1e-5));
      assertThat(kernels.dot(a, 1, b, 2, n)).isCloseTo(SCALAR.dot(a, 1, b, 2, n), within(1e-5));
      for (int i = 1; i <= n; i += 3) {
        a[i] = i + 1;
        assertThat(kernels.largest(a, 1, n)).isEqualTo(i + 1);
      }
      a[1 + n / 2] = Float.NaN;
      assertThat(kernels.largest(a, 1, n)).isNaN();
    }
  }

  @Test
  void aLongRunIsCutIntoCalls() {
    int n = Ranges.CALL_ELEMENTS + 5;
    float[] y = new float[n];
    kernels.affine(1, 2, y, 0, y, 0, n);
    kernels.add(y, 0, y, 0, y, 0, n);
    y[1] = 5;
    assertThat(kernels.sum(y, 0, n)).isEqualTo(4.0 * n + 1);
    assertThat(kernels.largest(y, 0, n)).isEqualTo(5);
  }

  @Test
  void transposesAgreeWithTheScalarOnes() {
    for (int[] size : new int[][] {{4, 40}, {37, 5}, {19, 23}, {514, 6}, {7, 515}, {3, 90}}) {
      int rows = size[0];
      int columns = size[1];
      float[] x = Native.floats(random, 1 + (rows - 1) * (columns + 2) + columns, 1);
      float[] actual = Native.floats(random, 2 + (columns - 1) * (rows + 3) + rows, 1);
      float[] expected = actual.clone();
      kernels.transpose(rows, columns, x, 1, columns + 2, actual, 2, rows + 3);
      SCALAR.transpose(rows, columns, x, 1, columns + 2, expected, 2, rows + 3);
      assertThat(actual).as(Arrays.toString(size)).isEqualTo(expected);
      assertThat(actual[2 + (rows + 3) + 2]).isEqualTo(x[1 + 2 * (columns + 2) + 1]);
    }
  }

  @Test
  void noCallReachesBeyondItsArrays() {
    float[] enough = new float[202];
    float[] tooShort = new float[200];
    for (List<Kernel> family : List.of(ARITHMETIC, CURVES)) {
      for (Kernel kernel : family) {
        assertThatThrownBy(() -> kernel.run(kernels, enough, enough, tooShort, 200))
            .isInstanceOf(IndexOutOfBoundsException.class);
      }
    }
    assertThatThrownBy(() -> kernels.add(tooShort, 1, enough, 0, enough, 0, 200))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> kernels.exp(tooShort, 1, enough, 0, 200))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> kernels.dot(enough, 0, tooShort, 1, 200))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> kernels.largest(tooShort, 1, 200))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> kernels.transpose(10, 20, enough, 0, 20, tooShort, 1, 10))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }
}
