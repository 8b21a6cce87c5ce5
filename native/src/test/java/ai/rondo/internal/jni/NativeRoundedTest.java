package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.Transposer;
import ai.rondo.internal.kernel.WeightFormat;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the products in 16-bit and 8-bit integers, by rows and by patches. */
@ParameterizedClass
@EnumSource(names = {"INT16", "INT8"})
class NativeRoundedTest {
  private final KernelProvider kernels = Native.kernels();
  private final WindowKernels<Object> windows = Native.backend(kernels).windows(ElementType.FLOAT);
  private final Random random = new Random(1);
  private final WeightFormat format;

  /** The error of one term of a sum, as a share of the largest term. */
  private final double tolerance;

  NativeRoundedTest(WeightFormat format) {
    assumeTrue(
        Library.load().multipliesIn(format), "this instruction set has only the other width");
    this.format = format;
    tolerance = format == WeightFormat.INT16 ? 1e-4 : 1e-2;
  }

  @Test
  void everyTileAndEdgeIsCloseAndHasTheBitsOfARowAlone() {
    for (int rows = 1; rows <= 13; rows++) {
      for (int columns = 1;
          columns <= 9 * kernels.matrix().columnUnit();
          columns += 1 + columns / 2) {
        check(rows, 1 + random.nextInt(40), columns);
      }
    }
    for (int depth : new int[] {255, 256, 257, 511, 513, 1100}) {
      check(7, depth, 19);
    }
    check(140, 300, 5);
    check(2, 3, 2100);
  }

  @Test
  void theLargestSumsDoNotOverflow() {
    for (int depth : new int[] {1, 2, 4, 255, 256, 512, 3000}) {
      // The estimate of a row's length is tightest at a power of four.
      for (float value : new float[] {1, -2, 0.7f, 3e12f}) {
        float[] a = new float[depth];
        float[] b = new float[depth];
        Arrays.fill(a, value);
        Arrays.fill(b, -5);
        assertThat(multiply(a, 1, pack(format, b, 1), null)[0])
            .isCloseTo(-5f * value * depth, withinPercentage(0.05));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      floats = {
        Float.NaN,
        Float.POSITIVE_INFINITY,
        Float.NEGATIVE_INFINITY,
        3e38f,
        1e-36f,
        1e-42f,
        0
      })
  void anOddRowHasTheBitsOfFloatAndTouchesNoOther(float odd) {
    int depth = 50;
    int columns = 37;
    float[] a = Native.floats(random, 3 * depth, 1);
    float[] b = Native.floats(random, depth * columns, 1);
    // An infinity times a zero is NaN, and times a tiny weight it is infinite.
    b[7 * columns] = 0;
    b[7 * columns + 1] = 1e-20f;
    float[] start = odd == 0 ? Native.floats(random, columns, 1) : null;
    PackedMatrix packed = pack(format, b, columns);
    float[] expected = multiply(a, 3, packed, start);
    if (Math.abs(odd) < 1) {
      Arrays.fill(a, depth, 2 * depth, 0);
    }
    a[depth + 7] = odd;
    float[] inFloat = multiply(a, 3, pack(WeightFormat.FLOAT32, b, columns), start);
    System.arraycopy(inFloat, columns, expected, columns, columns);
    assertThat(multiply(a, 3, packed, start)).isEqualTo(expected);
  }

  @Test
  void theUnitsOfInputsAndResultsDoNotMatter() {
    int depth = 40;
    int columns = 33;
    float[] a = Native.floats(random, depth, 1);
    float[] b = Native.floats(random, depth * columns, 1);
    float[] expected = multiply(a, 1, pack(WeightFormat.FLOAT32, b, columns), null);
    a[3] *= 1e8f;
    for (int j = 0; j < columns; j++) {
      b[3 * columns + j] *= 1e-8f;
    }
    for (int k = 0; k < depth; k++) {
      b[k * columns + 5] *= 1e-25f;
    }
    float[] c = multiply(a, 1, pack(format, b, columns), null);
    c[5] *= 1e25f;
    assertThat(c).containsExactly(expected, within((float) (tolerance * depth / 3)));
  }

  @Test
  void patchesHaveTheBitsOfRowsWithOrWithoutTheirZeros() {
    for (int trial = 0; trial < 40; trial++) {
      int depth = 2 + random.nextInt(trial % 4 == 0 ? 700 : 60);
      int filters = 1 + random.nextInt(70);
      int skipped = random.nextInt(depth / 2);
      int taps = depth - skipped - random.nextInt(depth / 2);
      int n = windows.lanes() * (1 + random.nextInt(6));
      int[] offsets = random.ints(taps, 0, 5 * taps).toArray();
      float[] x = Native.floats(random, 5 * taps + n, 3);
      switch (trial % 5) {
        case 0 -> x[offsets[0] + 1] = Float.POSITIVE_INFINITY;
        case 1 -> x[offsets[taps - 1] + n - 1] = Float.NaN;
        case 2 -> Arrays.stream(offsets).forEach(at -> x[at + 2] = 1e-35f);
        case 3 -> Arrays.stream(offsets).forEach(at -> x[at] = 0);
        default -> {}
      }
      float[] bias = Native.floats(random, filters, 1);
      PackedMatrix[] w = {pack(format, Native.floats(random, depth * filters, 1), filters)};
      float[] patches = new float[n * depth];
      for (int i = 0; i < n * taps; i++) {
        patches[i / taps * depth + skipped + i % taps] = x[offsets[i % taps] + i / taps];
      }
      float[] expected = multiply(patches, n, w[0], bias);

      float[] trimmed = new float[n * filters];
      float[] y = new float[filters * n];
      int first = random.nextInt(filters) & -FilterBank.BUNDLE;
      Native.onCopies(
          m -> {
            multiplier()
                .left(m.of(patches), skipped, depth)
                .start(m.of(bias), 0, 0)
                .result(m.of(trimmed), 0, filters)
                .depthRange(skipped, taps)
                .multiply(n, w[0]);
            Stencil stencil = new Stencil(offsets, 0);
            FilterBank bank = new FilterBank(1, filters, depth, skipped);
            windows.correlate(stencil, n, bank, 0, first, w, m.of(bias), m.of(x), 0, m.of(y), 0, n);
            windows.correlate(
                stencil,
                n,
                bank,
                first,
                filters - first,
                w,
                m.of(bias),
                m.of(x),
                0,
                m.of(y),
                first * n,
                n);
          });
      float[] byPatches = new float[y.length];
      Transposer.transpose(filters, n, y, 0, n, byPatches, 0, filters);
      assertThat(trimmed).as("rows, trial %d", trial).isEqualTo(expected);
      assertThat(byPatches).as("patches, trial %d", trial).isEqualTo(expected);
    }
  }

  private void check(int rows, int depth, int columns) {
    float[] a = Native.floats(random, rows * depth, 10);
    float[] b = Native.floats(random, depth * columns, 10);
    float[] start = random.nextBoolean() ? null : Native.floats(random, columns, 10);
    PackedMatrix packed = pack(format, b, columns);
    float[] c = multiply(a, rows, packed, start);
    assertThat(c)
        .as("%d x %d x %d", rows, depth, columns)
        .containsExactly(
            multiply(a, rows, pack(WeightFormat.FLOAT32, b, columns), start),
            within((float) (tolerance * 100 * Math.sqrt(depth) * (depth > 40 ? 4 : 1))));
    int row = random.nextInt(rows);
    assertThat(multiply(Arrays.copyOfRange(a, row * depth, (row + 1) * depth), 1, packed, start))
        .isEqualTo(Arrays.copyOfRange(c, row * columns, (row + 1) * columns));
  }

  private PackedMatrix pack(WeightFormat as, float[] b, int columns) {
    PackedMatrix packed = kernels.matrix().constant(as, b.length / columns, columns);
    packed.pack(b, 0, columns, 1);
    return packed;
  }

  private float[] multiply(float[] a, int rows, PackedMatrix b, float[] start) {
    float[] c = new float[rows * b.columns()];
    Native.onCopies(
        m ->
            multiplier()
                .left(m.of(a), 0, b.depth())
                .start(m.of(start), 0, 0)
                .result(m.of(c), 0, b.columns())
                .rightToLeft(random.nextBoolean())
                .multiply(rows, b));
    return c;
  }

  private Multiplier multiplier() {
    return kernels.matrix().multiplier(1, 1, Native.SCRATCH);
  }
}
