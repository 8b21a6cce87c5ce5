package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assumptions.assumeThat;

import ai.rondo.internal.kernel.scalar.FloatArrayKernels;
import ai.rondo.internal.kernel.vector.VectorArrayKernels;
import ai.rondo.internal.tensor.Casts;
import ai.rondo.tensor.ElementType;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ArrayKernelsTest {
  private static final ArrayKernels SCALAR = new ArrayKernels(new FloatArrayKernels());
  private static final ArrayKernels VECTOR = new ArrayKernels(new VectorArrayKernels());
  private static final Set<Op> CURVES = EnumSet.of(Op.SIGMOID, Op.GATE, Op.TANH, Op.EXP, Op.LOG);
  private static final float INFINITY = Float.POSITIVE_INFINITY;
  private static final int[] LENGTHS = {0, 1, 3, 4, 7, 8, 15, 16, 17, 31, 32, 33, 100, 1031};

  /** A kernel with all but one operand bound. */
  private interface Kernel {
    void run(float[] x, int xAt, float[] y, int yAt, int n);
  }

  static List<ArrayKernels> kernels() {
    return List.of(SCALAR, VECTOR);
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void sigmoidTanhAndExpAreCloseToExact(ArrayKernels kernels) {
    assertClose(of(kernels, Op.SIGMOID), x -> 1 / (1 + Math.exp(-x)), 86, 1.5e-7, 6e-7);
    assertClose(of(kernels, Op.TANH), Math::tanh, 12, 2e-7, 1e-6);
    assertClose(of(kernels, Op.EXP), Math::exp, 86, INFINITY, 3e-7);
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void expAndSigmoidReachTheSubnormalNumbersButGatesDoNot(ArrayKernels kernels) {
    float[] x = new float[2000];
    for (int i = 0; i < x.length; i++) {
      x[i] = -86.95f - i / 100f;
    }
    for (Op op : List.of(Op.EXP, Op.SIGMOID)) {
      float[] y = apply(of(kernels, op), x);
      for (int i = 0; i < x.length; i++) {
        double exact = Math.exp(x[i]);
        assertThat((double) y[i]).isCloseTo(exact, within(6e-7 * exact + 0.5 * Float.MIN_VALUE));
        assertThat(apply(of(kernels, op), x[i])).containsExactly(y[i]);
      }
    }
    assertThat(apply(of(kernels, Op.GATE), x)).containsOnly(0);
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void extremesSaturateExactlyAndNanPropagates(ArrayKernels kernels) {
    float nan = Float.intBitsToFloat(0x7FC00155);
    float[] x = {-INFINITY, -1e30f, -150, -104, 0, 88.8f, 1e30f, INFINITY, nan};
    assertThat(apply(of(kernels, Op.SIGMOID), x)).containsExactly(0, 0, 0, 0, 0.5f, 1, 1, 1, nan);
    assertThat(apply(of(kernels, Op.TANH), x)).containsExactly(-1, -1, -1, -1, 0, 1, 1, 1, nan);
    assertThat(apply(of(kernels, Op.EXP), x))
        .containsExactly(0, 0, 0, 0, 1, INFINITY, INFINITY, INFINITY, nan);
    assertThat(apply(of(kernels, Op.EXP), 88.7f)[0] / Math.exp(88.7f)).isCloseTo(1, within(3e-7));
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void resultsDependOnNeitherPositionNorOverwriting(ArrayKernels kernels) {
    List<Kernel> all = new ArrayList<>(arithmetic(kernels));
    all.addAll(
        List.of(
            of(kernels, Op.SIGMOID),
            of(kernels, Op.TANH),
            of(kernels, Op.EXP),
            of(kernels, Op.LOG)));
    float[] x = random(1);
    x[9] = Float.NaN;
    for (Kernel kernel : all) {
      float[] whole = apply(kernel, x);
      for (int n : LENGTHS) {
        float[] expected = x.clone();
        System.arraycopy(whole, 5, expected, 5, n);
        float[] inPlace = x.clone();
        kernel.run(inPlace, 5, inPlace, 5, n);
        assertThat(inPlace)
            .as("kernel %d on %d elements", all.indexOf(kernel), n)
            .isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void logIsCloseToExactForEveryMagnitude(ArrayKernels kernels) {
    float[] x = new float[20_000];
    for (int i = 0; i < x.length; i++) {
      x[i] = i % 2 == 0 ? Float.intBitsToFloat(1 + i * 106_951) : i / 10_000f;
    }
    float[] y = apply(of(kernels, Op.LOG), x);
    double worst = 0;
    for (int i = 0; i < x.length; i++) {
      worst = Math.max(worst, Math.abs(y[i] / Math.log(x[i]) - 1));
    }
    assertThat(worst).isLessThan(3e-7);
    assertThat(apply(of(kernels, Op.LOG), 1, 0, -0f, -1, -INFINITY, INFINITY, Float.NaN))
        .containsExactly(0, -INFINITY, -INFINITY, Float.NaN, Float.NaN, INFINITY, Float.NaN);
  }

  @Test
  void vectorArithmeticGivesTheScalarBits() {
    List<Kernel> scalar = arithmetic(SCALAR);
    List<Kernel> vector = arithmetic(VECTOR);
    for (int i = 0; i < scalar.size(); i++) {
      for (int n : LENGTHS) {
        float[] expected = random(3);
        float[] actual = random(3);
        scalar.get(i).run(random(1), 3, expected, 7, n);
        vector.get(i).run(random(1), 3, actual, 7, n);
        assertThat(actual).as("kernel %d on %d elements", i, n).isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("kernels")
  void reductionsAgreeWithDoubles(ArrayKernels kernels) {
    float[] a = random(1);
    float[] b = random(2);
    double[] wideA = (double[]) Casts.converted(ElementType.FLOAT, a, ElementType.DOUBLE, a.length);
    double[] wideB = (double[]) Casts.converted(ElementType.FLOAT, b, ElementType.DOUBLE, b.length);
    float[] dot = new float[1];
    for (int n : LENGTHS) {
      assertThat(kernels.fold(Fold.SUM, a, 3, n))
          .isCloseTo(Arrays.stream(wideA, 3, 3 + n).sum(), within(1e-6 * n));
      kernels.foldRows(Fold.DOT, 1, 1, n, a, 3, 0, b, 5, 0, dot, 0);
      assertThat((double) dot[0])
          .isCloseTo(
              IntStream.range(0, n).mapToDouble(i -> wideA[3 + i] * wideB[5 + i]).sum(),
              within(3e-6 * n));
      assertThat(kernels.fold(Fold.SMALLEST, a, 3, n))
          .isEqualTo(Arrays.stream(wideA, 3, 3 + n).min().orElse(INFINITY));
      assertThat(kernels.fold(Fold.LARGEST, a, 3, n))
          .isEqualTo(Arrays.stream(wideA, 3, 3 + n).max().orElse(-INFINITY));
    }
    a[40] = Float.NaN;
    assertThat(kernels.fold(Fold.LARGEST, a, 0, 100)).isNaN();
  }

  /** A kernel that allocates is boxing its vectors, and runs tens of times slower. */
  @Test
  void vectorKernelsStopAllocatingOnceCompiled() {
    assumeThat(Backends.create(true, 1).description()).startsWith("vector");
    ArrayKernels k = VECTOR;
    List<Kernel> all = new ArrayList<>(arithmetic(k));
    all.addAll(
        List.of(
            of(k, Op.SIGMOID),
            of(k, Op.TANH),
            of(k, Op.EXP),
            of(k, Op.LOG),
            (x, xAt, y, yAt, n) ->
                y[yAt] = (float) (k.fold(Fold.SUM, x, xAt, n) + k.fold(Fold.LARGEST, x, xAt, n))));
    ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    float[] x = random(1);
    float[] y = random(2);
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    for (Kernel kernel : all) {
      long allocated;
      do {
        long before = thread.getCurrentThreadAllocatedBytes();
        for (int n = 1; n < 100; n++) {
          kernel.run(x, 0, y, 0, n);
        }
        allocated = thread.getCurrentThreadAllocatedBytes() - before;
      } while (allocated > 0 && System.nanoTime() < deadline);
      assertThat(allocated).as("bytes allocated by kernel %d", all.indexOf(kernel)).isZero();
    }
  }

  private static Kernel of(ArrayKernels k, Op op) {
    return (x, xAt, y, yAt, n) -> k.map(op, 0, 0, x, xAt, y, yAt, n);
  }

  private static List<Kernel> arithmetic(ArrayKernels k) {
    float[] b = random(2);
    List<Kernel> all = new ArrayList<>();
    for (Op op : Op.values()) {
      if (!CURVES.contains(op)) {
        all.add((x, xAt, y, yAt, n) -> k.map(op, 0.3, 2, x, xAt, b, xAt, y, yAt, n));
      }
    }
    all.add((x, xAt, y, yAt, n) -> k.map(Op.SUBTRACT, b, xAt, x, xAt, y, yAt, n));
    all.add((x, xAt, y, yAt, n) -> k.map(Op.ADD_SCALED, 0.3, 0, x, xAt, y, yAt, y, yAt, n));
    all.add((x, xAt, y, yAt, n) -> k.map(Op.CLAMP, 2, -1, x, xAt, y, yAt, n));
    return all;
  }

  /** Checks evenly spread arguments within ±limit, and ever smaller ones. */
  private static void assertClose(
      Kernel kernel, DoubleUnaryOperator exact, double limit, double absolute, double relative) {
    SplittableRandom random = new SplittableRandom(0);
    float[] x = new float[60_000];
    for (int i = 0; i < x.length; i++) {
      x[i] = (float) Math.scalb(random.nextDouble(-limit, limit), -(i % 2 == 0 ? i % 7 : i % 90));
    }
    float[] y = apply(kernel, x);
    double worstAbsolute = 0;
    double worstRelative = 0;
    for (int i = 0; i < x.length; i++) {
      double expected = exact.applyAsDouble(x[i]);
      worstAbsolute = Math.max(worstAbsolute, Math.abs(y[i] - expected));
      worstRelative = Math.max(worstRelative, Math.abs(y[i] / expected - 1));
    }
    assertThat(worstAbsolute).isLessThan(absolute);
    assertThat(worstRelative).isLessThan(relative);
  }

  private static float[] apply(Kernel kernel, float... x) {
    float[] y = x.clone();
    kernel.run(x, 0, y, 0, x.length);
    return y;
  }

  private static float[] random(long seed) {
    Random random = new Random(seed);
    float[] values = new float[1050];
    for (int i = 0; i < values.length; i++) {
      values[i] = 3 * (float) random.nextGaussian();
    }
    return values;
  }
}
