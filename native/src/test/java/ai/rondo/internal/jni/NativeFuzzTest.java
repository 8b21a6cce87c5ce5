package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ArrayKernels.Repeats;
import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.DynamicRanges;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.PackedMatrix;
import org.junit.jupiter.api.Test;

/** Fuzzes the commands for arrays and matrix products. */
class NativeFuzzTest extends CommandFuzzer {
  @Test
  void maps() {
    fuzz(
        3,
        () -> {
          Op op = pick(Op.values());
          Repeats repeats =
              op.compareTo(Op.ADD) >= 0 || random.nextInt(9) == 0
                  ? pick(Repeats.values())
                  : Repeats.NEITHER;
          int[] n = numbers(3, 200);
          int[] row = strides(3);
          int rows = number(5);
          int length = number(70);
          return m ->
              m[2].map(
                  op, 0.5, 2, repeats, rows, length, m[0], n[0], row[0], m[1], n[1], row[1], n[2],
                  row[2]);
        });
  }

  @Test
  void folds() {
    fuzz(
        3,
        () -> {
          Fold fold = pick(Fold.values());
          int[] n = numbers(5, 200);
          int[] row = strides(2);
          int rows = number(5);
          return m ->
              m[2].fold(fold, n[0], rows, n[1], m[0], n[2], row[0], m[1], n[3], row[1], n[4]);
        });
  }

  @Test
  void copies() {
    fuzz(
        2,
        () -> {
          int[] at = numbers(2, 200);
          int[] s = strides(6);
          int planes = number(4);
          int rows = random.nextInt(4) == 0 ? 2 : number(20);
          int columns = number(40);
          return m ->
              m[1].copy(
                  planes, rows, columns, m[0], at[0], s[0], s[1], s[2], at[1], s[3], s[4], s[5]);
        });
  }

  @Test
  void products() {
    fuzz(
        3,
        () -> {
          PackedMatrix b = matrix.constant(pick(formats), random.nextInt(40), random.nextInt(140));
          int[] n = numbers(7, 40);
          n[4] = random.nextBoolean() ? 1 : n[4];
          int top = random.nextInt(Math.min(6, b.depth() + 1));
          int rows = number(14);
          int skipped = random.nextInt(4) == 0 ? matrix.columnUnit() : 0;
          int columns = number(b.columns() + 3);
          boolean reversed = random.nextBoolean();
          Multiplier multiplier = matrix.multiplier(1, 1, scratch);
          return m ->
              multiplier
                  .start(m[0], n[0], n[1])
                  .left(m[1], n[2], n[3], n[4])
                  .result(m[2], n[5], n[6])
                  .rightToLeft(reversed)
                  .depthRange(top, b.depth() - top)
                  .columnRange(skipped, columns)
                  .multiply(rows, b);
        });
  }

  @Test
  void packing() {
    fuzz(
        1,
        () -> {
          int depth = random.nextInt(70);
          int columns = random.nextInt(70);
          PackedMatrix b =
              random.nextBoolean()
                  ? matrix.temporary(depth, columns, scratch)
                  : matrix.constant(formats[random.nextInt(2)], depth, columns);
          int[] n = numbers(3, 40);
          n[1 + random.nextInt(2)] = random.nextInt(4) == 0 ? 2 : 1;
          boolean fromHeap = random.nextInt(4) == 0;
          return m -> b.pack(fromHeap ? new float[m[0].length] : m[0], n[0], n[1], n[2]);
        });
  }

  @Test
  void quantisedProducts() {
    IntegerKernels integers = kernels.integers();
    fuzz(
        4,
        () -> {
          ByteMatrix b = new ByteMatrix(integers, random.nextInt(70), random.nextInt(140));
          ColumnTerms terms = new ColumnTerms(integers, b.columns(), random.nextBoolean());
          ByteMultiplier multiplier =
              integers.multiplier(1 + random.nextInt(14), b.depth(), b.columns(), scratch);
          int[] n = numbers(9, 40);
          int rows = number(14);
          int kind = random.nextInt(4);
          return m -> {
            if (kind % 2 == 0) {
              multiplier
                  .left(m[0], n[0], n[1])
                  .quantizedBy(new DynamicRanges(() -> m[1], n[6], n[7]), n[8]);
            } else {
              multiplier.left(new byte[m[0].length], n[0], n[1]).zero(true, 7);
            }
            if (kind < 2) {
              multiplier.start(m[2], n[2], n[3]).result(m[3], n[4], n[5], 1);
            } else {
              multiplier.result(new long[m[3].length], n[4], n[5]);
            }
            multiplier.multiply(rows, b, terms);
          };
        });
  }

  @Test
  void ranges() {
    fuzz(
        2,
        () -> {
          int[] n = numbers(3, 70);
          int[] few = numbers(2, 9);
          int rows = number(40);
          return m ->
              kernels
                  .integers()
                  .widen(
                      new DynamicRanges(() -> m[0], few[0], few[1]), rows, n[0], m[1], n[1], n[2]);
        });
  }
}
