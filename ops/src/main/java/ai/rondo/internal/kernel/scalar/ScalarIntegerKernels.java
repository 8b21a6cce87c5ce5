package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;
import java.util.function.Supplier;

/** The quantised product as its definition reads. With panels of one column, it is dot products. */
final class ScalarIntegerKernels implements IntegerKernels {
  @Override
  public int columnUnit() {
    return 1;
  }

  @Override
  public ByteMultiplier multiplier(int rows, int depth, int columns, Scratch scratch) {
    return new Dots(scratch.array(ElementType.INT64, depth));
  }

  private static final class Dots extends ByteMultiplier {
    private final Supplier<Object> memory;

    Dots(Supplier<Object> memory) {
      this.memory = memory;
    }

    @Override
    protected void compute(ByteMatrix b, ColumnTerms terms) {
      long[] row = (long[]) memory.get();
      for (int i = 0; i < rows; i++) {
        enter(i);
        int rowSum = 0;
        for (int k = 0; k < b.depth(); k++) {
          row[k] = centered(i, k);
          rowSum += (int) row[k];
        }
        for (int j = 0; j < columns; j++) {
          int zero = (int) terms.floats()[j];
          finish(i, j, dot(row, b.bytes(), b.indexOf(0, j), b.depth()) - zero * rowSum, terms);
        }
      }
    }

    private static int dot(long[] row, byte[] bytes, int at, int depth) {
      long sum = 0;
      for (int k = 0; k < depth; k++) {
        sum += row[k] * (bytes[at + k] & 0xFF);
      }
      return (int) sum;
    }
  }
}
