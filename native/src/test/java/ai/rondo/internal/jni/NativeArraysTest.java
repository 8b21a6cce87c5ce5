package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.ArrayKernels.Repeats;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Transposer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Random;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks the element-wise commands, the folds and the strided copies. */
class NativeArraysTest {
  private static final float INFINITY = Float.POSITIVE_INFINITY;
  private static final int[] LENGTHS = {1, 2, 7, 8, 9, 15, 16, 17, 33, 64, 65, 79, 131, 261};
  private static final float[] ODD = {0, -0f, Float.NaN, INFINITY, -INFINITY, 1e-40f, 1e30f, -95};
  private static final Set<Op> CURVES = EnumSet.of(Op.SIGMOID, Op.GATE, Op.TANH, Op.EXP, Op.LOG);
  private static final Set<Op> BROADCAST = EnumSet.range(Op.ADD, Op.MINIMUM);
  private static final float P = 0.3f;
  private static final float Q = 2;

  /** On arrays these are the scalar kernels, and on regions the native ones. */
  private final ArrayKernels kernels = Native.kernels().arrays();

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

  @ParameterizedTest
  @EnumSource
  void anOperationComputesItsDefinition(Op op) {
    float[] a = mixed(261, 0);
    float[] b = mixed(a.length, 1);
    float[] y = new float[a.length];
    Native.onCopies(m -> kernels.map(op, P, Q, m.of(a), 0, m.of(b), 0, m.of(y), 0, y.length));
    for (int i = 0; i < y.length; i++) {
      float exact = (float) op.of(P, Q, a[i], b[i]);
      if (Float.compare(y[i], exact) != 0) {
        // A sum may cancel, so its error is measured against its terms, which are within ±8.
        boolean sums =
            op == Op.AFFINE || op == Op.HARD_SWISH || op == Op.ADD_SCALED || op == Op.HORNER;
        assertThat(y[i])
            .as("of %s and %s", a[i], b[i])
            .isCloseTo(exact, within(1e-6f * Math.abs(exact) + (sums ? 1e-6f : 2e-38f)));
      }
    }
  }

  @Test
  void expAndSigmoidReachTheSubnormalNumbers() {
    float[] x = new float[2000];
    for (int i = 0; i < x.length; i++) {
      x[i] = -86.95f - i / 100f;
    }
    for (Op op : new Op[] {Op.EXP, Op.SIGMOID}) {
      float[] y = new float[x.length];
      Native.onCopies(m -> kernels.map(op, 0, 0, m.of(x), 0, m.of(y), 0, y.length));
      for (int i = 0; i < x.length; i++) {
        double exact = Math.exp(x[i]);
        assertThat((double) y[i]).isCloseTo(exact, within(6e-7 * exact + 0.5 * Float.MIN_VALUE));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void rowsOfEveryLengthGiveTheScalarResults(Op op) {
    for (Repeats repeats :
        BROADCAST.contains(op) ? Repeats.values() : new Repeats[] {Repeats.NEITHER}) {
      for (int n : LENGTHS) {
        // Each operand ends with its last row, and the results have gaps between them.
        int rows = n < 10 ? 20 : 3;
        int aRow = repeats == Repeats.FIRST ? 1 : n + 1;
        int bRow = repeats == Repeats.SECOND ? 1 : n % 2 * n;
        float[] a = mixed(1 + (rows - 1) * aRow + (repeats == Repeats.FIRST ? 1 : n), 0);
        float[] b = mixed(1 + (rows - 1) * bRow + (repeats == Repeats.SECOND ? 1 : n), 1);
        float[] y = Native.floats(random, rows * (n + 2), 8);
        float[] expected = y.clone();
        Native.onCopies(
            m ->
                kernels.mapRows(
                    op, P, Q, repeats, rows, n, m.of(a), 1, aRow, m.of(b), 1, bRow, m.of(y), 2,
                    n + 2));
        kernels.mapRows(op, P, Q, repeats, rows, n, a, 1, aRow, b, 1, bRow, expected, 2, n + 2);
        for (int i = 0; CURVES.contains(op) && i < y.length; i++) {
          expected[i] = Math.abs(y[i] / expected[i] - 1) <= 1e-6f ? y[i] : expected[i];
        }
        assertThat(y).as("%s on %d", repeats, n).isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aResultDependsOnNeitherItsPlaceNorOverwriting(Op op) {
    float[] a = mixed(270, 0);
    float[] b = mixed(a.length, 1);
    float[] whole = new float[a.length];
    Native.onCopies(m -> kernels.map(op, P, Q, m.of(a), 0, m.of(b), 0, m.of(whole), 0, a.length));
    for (int n : LENGTHS) {
      for (boolean overFirst : new boolean[] {true, false}) {
        float[] y = (overFirst ? a : b).clone();
        float[] expected = y.clone();
        System.arraycopy(whole, 5, expected, 5, n);
        Native.onCopies(
            m ->
                kernels.map(
                    op,
                    P,
                    Q,
                    m.of(overFirst ? y : a),
                    5,
                    m.of(overFirst ? b : y),
                    5,
                    m.of(y),
                    5,
                    n));
        assertThat(y).as("%d elements", n).isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TO_FLOAT16", "TO_BFLOAT16"})
  void roundingIsToTheNearestEvenAtEveryMagnitude(Op op) {
    // These lie on, just below and just above the ties of both types, with NaN of any payload.
    int[] ends = {0, 1, 0xFFF, 0x1000, 0x1001, 0x3000, 0x7FFF, 0x8000, 0x8001, 0xF000, 0xFFFF};
    int[] fractions = {0, 1, 2, 0x20, 0x40, 0x7F};
    float[] x = new float[512 * fractions.length * ends.length];
    int at = 0;
    for (int signAndExponent = 0; signAndExponent < 512; signAndExponent++) {
      for (int fraction : fractions) {
        for (int end : ends) {
          x[at++] = Float.intBitsToFloat(signAndExponent << 23 | fraction << 16 | end);
        }
      }
    }
    float[] expected = new float[x.length];
    for (int i = 0; i < x.length; i++) {
      expected[i] = (float) op.of(0, 0, x[i], 0);
    }
    Native.onCopies(m -> kernels.map(op, 0, 0, m.of(x), 0, m.of(x), 0, x.length));
    assertThat(x).isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource
  void foldsAgreeWithTheScalarOnesAndKeepNan(Fold fold) {
    for (int n : new int[] {0, 1, 7, 8, 9, 17, 33, 64, 65, 79, 131, 261, 2100}) {
      // The rows are mixed, positive, negative, and mixed with a NaN.
      float[] a = Native.floats(random, 1 + 4 * n, 1);
      for (int i = 1; i <= n; i++) {
        a[n + i] = 0.1f + Math.abs(a[n + i]);
        a[2 * n + i] = -0.1f - Math.abs(a[2 * n + i]);
      }
      a[a.length - 1 - n / 3] = Float.NaN;
      float[] b = Native.floats(random, 2 + n, 1);
      for (int divisor : new int[] {1, 7}) {
        float[] y = Native.floats(random, 5, 1);
        float[] expected = y.clone();
        Native.onCopies(
            m -> kernels.foldRows(fold, divisor, 4, n, m.of(a), 1, n, m.of(b), 2, 0, m.of(y), 1));
        kernels.foldRows(fold, divisor, 4, n, a, 1, n, b, 2, 0, expected, 1);
        for (int i = 0; (fold == Fold.SUM || fold == Fold.DOT) && i < y.length; i++) {
          float slack = 1e-5f + 2 * Math.ulp(expected[i]);
          expected[i] = Math.abs(y[i] - expected[i]) <= slack ? y[i] : expected[i];
        }
        assertThat(y).as("%d elements over %d", n, divisor).isEqualTo(expected);
      }
    }
  }

  @Test
  void anExtremeIsFoundInEveryPlace() {
    int n = 53;
    float[] x = new float[n * n];
    float[] y = new float[2 * n];
    for (int i = 0; i < n; i++) {
      x[i * n + i] = 1;
      x[i * n + (i + 1) % n] = -1;
    }
    Native.onCopies(
        m -> {
          kernels.foldRows(Fold.LARGEST, 1, n, n, m.of(x), 0, n, m.of(x), 0, n, m.of(y), 0);
          kernels.foldRows(Fold.SMALLEST, -1, n, n, m.of(x), 0, n, m.of(x), 0, n, m.of(y), n);
        });
    assertThat(y).containsOnly(1);
  }

  @Test
  void aLongRunIsCutIntoCalls() {
    int n = Tape.CALL_ELEMENTS + 5;
    NativeRegion x = Native.region(new float[n]);
    NativeRegion y = Native.region(new float[n]);
    kernels.map(Op.AFFINE, 1, 2, x, 0, x, 0, n);
    kernels.map(Op.ADD, x, 0, x, 0, x, 0, n);
    x.set(1, 5);
    Runs.copy(x, n - 1, -1, y, 0, 1, n);
    assertThat(y.get(n - 2)).isEqualTo(5);
    kernels.foldRows(Fold.SUM, 1, 1, n, y, 0, 0, y, 0, 0, x, 0);
    kernels.foldRows(Fold.LARGEST, 1, 1, n, y, 0, 0, y, 0, 0, x, 1);
    assertThat(x.get(0)).isEqualTo(4f * n + 1);
    assertThat(x.get(1)).isEqualTo(5);
  }

  @Test
  void transposesAgreeWithTheScalarOnes() {
    for (int[] size : new int[][] {{4, 40}, {37, 5}, {19, 23}, {514, 6}, {7, 515}, {3, 90}}) {
      int rows = size[0];
      int columns = size[1];
      float[] x = Native.floats(random, 1 + (rows - 1) * (columns + 2) + columns, 1);
      float[] actual = Native.floats(random, 2 + (columns - 1) * (rows + 3) + rows, 1);
      float[] expected = actual.clone();
      Native.onCopies(
          m ->
              Transposer.transpose(
                  rows, columns, m.of(x), 1, columns + 2, m.of(actual), 2, rows + 3));
      Transposer.transpose(rows, columns, x, 1, columns + 2, expected, 2, rows + 3);
      assertThat(actual).as(Arrays.toString(size)).isEqualTo(expected);
      assertThat(actual[2 + (rows + 3) + 2]).isEqualTo(x[1 + 2 * (columns + 2) + 1]);
    }
  }

  @Test
  void aCopyTakesAnyStrides() {
    for (int rows : new int[] {1, 2, 5, 18}) {
      for (int n : new int[] {1, 3, 4, 8, 13, 16, 37}) {
        // Each pair is the stride of the rows and that of the columns.
        int[][] sources = {{n, 1}, {0, 1}, {1, 0}, {1, rows}, {2 * n, 2}, {-n, -1}, {3 * n, 3}};
        int[][] targets = {{n + 1, 1}, {1, rows}, {-2 * n, 2}};
        for (int[] from : sources) {
          for (int[] to : targets) {
            checkCopy(rows, n, from, to);
          }
        }
      }
    }
  }

  /** Copies two planes, in reverse order, between arrays that end where the planes do. */
  private void checkCopy(int rows, int n, int[] from, int[] to) {
    int xPlane = 1 + (rows - 1) * Math.abs(from[0]) + (n - 1) * Math.abs(from[1]);
    int yPlane = 1 + (rows - 1) * Math.abs(to[0]) + (n - 1) * to[1];
    int xAt = xPlane - (rows - 1) * Math.min(0, from[0]) - (n - 1) * Math.min(0, from[1]);
    int yAt = -(rows - 1) * Math.min(0, to[0]);
    float[] x = Native.floats(random, 2 * xPlane, 1);
    float[] y = new float[2 * yPlane];
    float[] expected = y.clone();
    for (int k = 0; k < 2; k++) {
      for (int i = 0; i < rows; i++) {
        for (int j = 0; j < n; j++) {
          expected[yAt + k * yPlane + i * to[0] + j * to[1]] =
              x[xAt - k * xPlane + i * from[0] + j * from[1]];
        }
      }
    }
    Native.onCopies(
        m ->
            m.of(y)
                .copy(
                    2, rows, n, m.of(x), xAt, -xPlane, from[0], from[1], yAt, yPlane, to[0],
                    to[1]));
    assertThat(y).as("%d by %d, from %s to %s", rows, n, from, to).isEqualTo(expected);
  }

  @Test
  void noCallReachesBeyondItsRegions() {
    NativeRegion enough = Native.region(new float[202]);
    NativeRegion tooShort = Native.region(new float[200]);
    ThrowingCallable[] calls = {
      () -> kernels.map(Op.ADD, tooShort, 1, enough, 0, enough, 0, 200),
      () -> kernels.map(Op.ADD, enough, 0, tooShort, 1, enough, 0, 200),
      () -> kernels.map(Op.ADD, enough, 0, enough, 0, tooShort, 1, 200),
      () -> kernels.map(Op.EXP, 0, 0, enough, -1, enough, 0, 200),
      () -> kernels.foldRows(Fold.DOT, 1, 1, 200, enough, 0, 0, tooShort, 1, 0, enough, 0),
      () -> kernels.foldRows(Fold.LARGEST, 1, 1, 200, tooShort, 1, 0, enough, 0, 0, enough, 0),
      () -> kernels.foldRows(Fold.SUM, 1, 2, 9, enough, 0, 9, enough, 0, 9, tooShort, 199),
      () -> Transposer.transpose(10, 20, enough, 0, 20, tooShort, 1, 10),
      () -> Runs.copy(enough, 8, -1, enough, 20, 1, 10),
    };
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call).isInstanceOf(IndexOutOfBoundsException.class);
    }
    assertThatThrownBy(
            () ->
                kernels.mapRows(
                    Op.HORNER,
                    0,
                    0,
                    Repeats.SECOND,
                    1,
                    9,
                    enough,
                    0,
                    0,
                    enough,
                    201,
                    0,
                    enough,
                    0,
                    0))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
