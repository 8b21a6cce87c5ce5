package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.tensor.Storage;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both Java back ends against the definition, in long arithmetic. */
class IntegerKernelsTest {
  private static final Scratch SCRATCH =
      (type, length) -> {
        Object array = Storage.of(type).allocate(length);
        if (array instanceof float[] floats) {
          Arrays.fill(floats, Float.NaN);
        }
        return () -> array;
      };

  private static IntegerKernels kernels(boolean vector) {
    return Backends.create(vector, 1).provider().integers();
  }

  @ParameterizedTest
  @CsvSource({"1,1,1", "1,0,5", "2,37,19", "3,256,33", "7,257,17", "50,6,3", "1,5,1030", "4,600,9"})
  void sumsAreExact(int rows, int depth, int columns) {
    Random random = new Random(rows + depth);
    byte[] a = new byte[rows * depth];
    byte[] b = new byte[depth * columns];
    random.nextBytes(a);
    random.nextBytes(b);
    int[] zeros = random.ints(columns, -128, 128).toArray();
    long[] sums = new long[rows * columns];
    float[] scaled = new float[sums.length];
    float[] floats = new float[a.length];
    for (int at = 0; at < sums.length; at++) {
      for (int k = 0, i = at / columns, j = at % columns; k < depth; k++) {
        sums[at] += ((a[i * depth + k] & 0xFF) - 200L) * (b[k * columns + j] - zeros[j]);
        floats[i * depth + k] = ((a[i * depth + k] & 0xFF) - 200.3f) / 4;
      }
      scaled[at] = (float) sums[at] * (0.25f * 0.3f) + 1;
    }

    for (boolean vector : new boolean[] {false, true}) {
      IntegerKernels kernels = kernels(vector);
      ByteMatrix matrix = new ByteMatrix(kernels, depth, columns).pack(b, true, 0, columns, 1);
      ColumnTerms terms = new ColumnTerms(kernels, columns, false);
      for (int j = 0; j < columns; j++) {
        terms.set(j, true, zeros[j], 0.3f);
      }
      ByteMultiplier multiplier = kernels.multiplier(rows, depth, columns, SCRATCH);
      long[] c = new long[sums.length];
      multiplier
          .left(a, 0, depth)
          .zero(false, 200)
          .result(c, 0, columns)
          .multiply(rows, matrix, terms);
      assertThat(c).isEqualTo(sums);

      float[] y = new float[sums.length];
      Arrays.fill(y, 1);
      // This range has a scale of 0.25, and its zero at level 200.
      float[] ends = {-50, 13.75f};
      multiplier
          .left(floats, 0, depth)
          .quantizedBy(new DynamicRanges(() -> ends, 1, 1), 0)
          .start(y, 0, columns)
          .result(y, 0, columns, 0.25f)
          .multiply(rows, matrix, terms);
      assertThat(y).isEqualTo(scaled);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLargestSumsNeitherSaturateNorRound(boolean vector) {
    IntegerKernels kernels = kernels(vector);
    int depth = 1001;
    byte[] highest = new byte[3 * depth];
    Arrays.fill(highest, (byte) 255);
    ByteMatrix matrix = new ByteMatrix(kernels, depth, 1).pack(highest, false, 0, 1, 0);
    for (int rows : new int[] {1, 3}) {
      long[] c = new long[rows];
      kernels
          .multiplier(rows, depth, 1, SCRATCH)
          .left(highest, 0, depth)
          .zero(false, 0)
          .result(c, 0, 1)
          .multiply(rows, matrix, new ColumnTerms(kernels, 1, false));
      assertThat(c).containsOnly(255L * 255 * depth);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRangeTakesInARunAndKeepsNaN(boolean vector) {
    float[] x = new float[40];
    x[0] = -9;
    x[3] = -2;
    x[38] = 5;
    x[39] = 9;
    float[] range = new float[2];
    kernels(vector).widen(new DynamicRanges(() -> range, 1, 1), 1, 38, x, 1, 0);
    assertThat(range).containsExactly(-2, 5);
    x[7] = Float.NaN;
    kernels(vector).widen(new DynamicRanges(() -> range, 1, 1), 1, 38, x, 1, 0);
    assertThat(range[1] - range[0]).isNaN();
  }
}
