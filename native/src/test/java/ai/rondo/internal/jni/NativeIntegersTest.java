package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.tensor.Storage;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The native quantised product has the scalar one's bits. */
class NativeIntegersTest {
  private static final Scratch SCRATCH =
      (type, length) -> {
        Object array = Storage.of(type).allocate(length);
        if (array instanceof byte[] bytes) {
          Arrays.fill(bytes, (byte) 0xA5);
        }
        return () -> array;
      };

  private final IntegerKernels kernels = Native.kernels().integers();

  /** Computes a product whose operands, their types and their forms all come from a seed. */
  private static Object product(
      IntegerKernels kernels, long seed, int rows, int depth, int columns) {
    Random random = new Random(seed);
    byte[] a = new byte[rows * depth];
    byte[] b = new byte[depth * columns];
    random.nextBytes(a);
    random.nextBytes(b);
    boolean signed = random.nextBoolean();
    ByteMatrix matrix = new ByteMatrix(kernels, depth, columns).pack(b, signed, 0, columns, 1);
    ColumnTerms terms = new ColumnTerms(kernels, columns, random.nextBoolean());
    for (int j = 0; j < columns; j++) {
      terms.set(j, signed, random.nextInt(128), random.nextFloat());
      if (terms.biases() != null) {
        terms.biases()[j] = random.nextInt();
      }
    }
    ByteMultiplier multiplier = kernels.multiplier(rows, depth, columns, SCRATCH);
    if (random.nextBoolean()) {
      multiplier.left(a, 0, depth).zero(random.nextBoolean(), random.nextInt(128));
    } else {
      multiplier
          .left(Native.floats(random, a.length, 3), 0, depth)
          .quantizedBy(0.02f, random.nextInt(256));
    }
    float[] y = Native.floats(random, rows * columns, 1);
    long[] sums = new long[y.length];
    int form = random.nextInt(4);
    if (form == 0) {
      multiplier.result(sums, 0, columns);
    } else {
      float[] start = form == 1 ? null : form == 2 ? y : Native.floats(random, columns, 1);
      multiplier.start(start, 0, form == 2 ? columns : 0).result(y, 0, columns, 0.02f);
    }
    multiplier.multiply(rows, matrix, terms);
    return form == 0 ? sums : y;
  }

  private void assertAgrees(long seed, int rows, int depth, int columns) {
    assertThat(product(kernels, seed, rows, depth, columns))
        .as("seed %d: %d by %d by %d", seed, rows, depth, columns)
        .isEqualTo(product(Native.SCALAR.integers(), seed, rows, depth, columns));
  }

  @Test
  void everyTileAndEdgeAgrees() {
    Random sizes = new Random(1);
    for (int i = 0; i < 120; i++) {
      assertAgrees(
          sizes.nextLong(),
          1 + i % 17,
          sizes.nextInt(70),
          1 + sizes.nextInt(i % 17 < 3 ? 300 : 40));
    }
  }

  @Test
  void aProductOfSeveralCallsAgrees() {
    assertAgrees(1, 131, 9, 5);
    assertAgrees(2, 1, 2100, 140);
  }

  @Test
  void aRangeAgrees() {
    for (int n = 0; n < 40; n++) {
      float[] x = Native.floats(new Random(n), n + 1, 5);
      x[n] = n % 7 == 6 ? Float.NaN : x[n];
      float[] expected = {-1, 0};
      float[] actual = expected.clone();
      Native.SCALAR.integers().widen(expected, x, 1, n);
      kernels.widen(actual, x, 1, n);
      assertThat(actual).isEqualTo(expected);
    }
  }

  @Test
  void aRangeOutsideAnArrayNeverReachesC() {
    ByteMatrix b = new ByteMatrix(kernels, 4, 3);
    ColumnTerms terms = new ColumnTerms(kernels, 3, false);
    ByteMultiplier m = kernels.multiplier(2, 4, 3, SCRATCH);
    for (Runnable wrong :
        new Runnable[] {
          () -> m.left(new byte[7], 0, 4).result(new long[6], 0, 3).multiply(2, b, terms),
          () -> m.left(new float[8], 0, 4).result(new long[5], 0, 3).multiply(2, b, terms),
          () ->
              m.left(new byte[8], 0, 4)
                  .start(new float[2], 0, 0)
                  .result(new float[6], 0, 3, 1)
                  .multiply(2, b, terms),
          () -> kernels.widen(new float[2], new float[3], 1, 3)
        }) {
      assertThatThrownBy(wrong::run).isInstanceOf(IndexOutOfBoundsException.class);
    }
  }
}
