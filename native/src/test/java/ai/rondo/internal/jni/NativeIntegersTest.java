package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.DynamicRanges;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.tensor.Storage;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The native quantised product has the scalar one's bits. */
class NativeIntegersTest {
  private final IntegerKernels kernels = Native.kernels().integers();

  /** Computes a product whose operands, their types and their forms all come from a seed. */
  private static Object product(
      IntegerKernels kernels,
      Function<float[], Object> memory,
      long seed,
      int rows,
      int depth,
      int columns) {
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
    terms.publish();
    Scratch scratch =
        (type, length) -> {
          Object array = Storage.of(type).allocate(length);
          return array instanceof float[] ? Native.SCRATCH.array(type, length) : () -> array;
        };
    ByteMultiplier multiplier = kernels.multiplier(rows, depth, columns, scratch);
    if (random.nextBoolean()) {
      multiplier.left(a, 0, depth).zero(random.nextBoolean(), random.nextInt(128));
    } else {
      // The rows take turns among three ranges, each of which leaves out some of their floats.
      float[] ends = Native.floats(random, 6, 3);
      for (int i = 0; i < ends.length; i++) {
        ends[i] = Math.copySign(ends[i], i % 2 - 0.5f);
      }
      Object placed = memory.apply(ends);
      multiplier
          .left(memory.apply(Native.floats(random, a.length, 3)), 0, depth)
          .quantizedBy(
              new DynamicRanges(() -> placed, 3, 1 + random.nextInt(3)), random.nextInt(5));
    }
    float[] y = Native.floats(random, rows * columns, 1);
    Object c = memory.apply(y);
    long[] sums = new long[y.length];
    int form = random.nextInt(4);
    if (form == 0) {
      multiplier.result(sums, 0, columns);
    } else {
      Object start =
          form == 1 ? null : form == 2 ? c : memory.apply(Native.floats(random, columns, 1));
      multiplier.start(start, 0, form == 2 ? columns : 0).result(c, 0, columns, 0.02f);
    }
    multiplier.multiply(rows, matrix, terms);
    Runs.copy(c, 0, y, 0, y.length);
    return form == 0 ? sums : y;
  }

  private static Region zeros(int length) {
    return Native.region(new float[length]);
  }

  private void assertAgrees(long seed, int rows, int depth, int columns) {
    assertThat(product(kernels, Native::region, seed, rows, depth, columns))
        .as("seed %d: %d by %d by %d", seed, rows, depth, columns)
        .isEqualTo(product(Native.SCALAR.integers(), array -> array, seed, rows, depth, columns));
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
      int length = n;
      float[] x = Native.floats(new Random(n), 5 * (n + 1), 5);
      x[n] = n % 7 == 6 ? Float.NaN : x[n];
      float[] expected = {-1, 0, 0, 0};
      float[] actual = expected.clone();
      Native.SCALAR.integers().widen(new DynamicRanges(() -> expected, 2, 2), 5, n, x, 1, n + 1);
      Native.onCopies(
          m ->
              kernels.widen(
                  new DynamicRanges(() -> m.of(actual), 2, 2), 5, length, m.of(x), 1, length + 1));
      assertThat(actual).isEqualTo(expected);
    }
  }

  @Test
  void aRangeOutsideItsMemoryNeverReachesC() {
    ByteMatrix b = new ByteMatrix(kernels, 4, 3);
    ColumnTerms terms = new ColumnTerms(kernels, 3, false);
    ByteMultiplier m = kernels.multiplier(2, 4, 3, Native.SCRATCH);
    DynamicRanges one = DynamicRanges.in(Native.SCRATCH, 1, 1);
    DynamicRanges cramped = new DynamicRanges(one.ends(), 2, 1);
    for (Runnable wrong :
        new Runnable[] {
          () -> m.left(new byte[7], 0, 4).result(new long[6], 0, 3).multiply(2, b, terms),
          () -> m.left(new byte[8], 0, 4).result(new long[5], 0, 3).multiply(2, b, terms),
          () ->
              m.left(zeros(7), 0, 4)
                  .quantizedBy(one, 0)
                  .result(zeros(6), 0, 3, 1)
                  .multiply(2, b, terms),
          () ->
              m.left(zeros(8), 0, 4)
                  .quantizedBy(cramped, 0)
                  .result(zeros(6), 0, 3, 1)
                  .multiply(2, b, terms),
          () ->
              m.left(new byte[8], 0, 4)
                  .start(zeros(2), 0, 0)
                  .result(zeros(6), 0, 3, 1)
                  .multiply(2, b, terms),
          () -> kernels.widen(one, 1, 3, zeros(3), 1, 0)
        }) {
      assertThatThrownBy(wrong::run).isInstanceOf(IndexOutOfBoundsException.class);
    }
  }
}
