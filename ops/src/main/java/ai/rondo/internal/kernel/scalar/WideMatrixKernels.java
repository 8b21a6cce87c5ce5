package ai.rondo.internal.kernel.scalar;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;

/** The products of doubles and of integers, which have no tuned path: each column is a panel. */
public final class WideMatrixKernels extends MatrixKernels {
  public WideMatrixKernels(ElementType type) {
    super(type, 1);
  }

  @Override
  public Multiplier multiplier(int rows, int columns, Scratch scratch) {
    return type == ElementType.DOUBLE ? new Doubles() : new Longs();
  }

  /** Takes four columns at a time, so that the additions overlap. */
  private static final class Doubles extends Multiplier {
    @Override
    protected void compute(PackedMatrix b, int index) {
      copyStart();
      for (int i = 0; i < rows; i++) {
        addRow(i, (double[]) b.array(), b.origin() + index, b.panelLength());
      }
    }

    private void addRow(int i, double[] b, int bAt, int next) {
      double[] left = (double[]) a;
      double[] sums = (double[]) c;
      int leftAt = aAt + i * aRowStride;
      int at = cAt + i * cStride;
      for (int j0 = 0; j0 < columns; j0 += 4) {
        // Past the edge, the last column is computed again.
        int j1 = Math.min(j0 + 1, columns - 1);
        int j2 = Math.min(j0 + 2, columns - 1);
        int j3 = Math.min(j0 + 3, columns - 1);
        double c0 = sums[at + j0];
        double c1 = sums[at + j1];
        double c2 = sums[at + j2];
        double c3 = sums[at + j3];
        for (int k = 0; k < depth; k++) {
          double x = left[leftAt + k * aDepthStride];
          c0 += x * b[bAt + j0 * next + k];
          c1 += x * b[bAt + j1 * next + k];
          c2 += x * b[bAt + j2 * next + k];
          c3 += x * b[bAt + j3 * next + k];
        }
        sums[at + j0] = c0;
        sums[at + j1] = c1;
        sums[at + j2] = c2;
        sums[at + j3] = c3;
      }
    }
  }

  /** Wraps on overflow. */
  private static final class Longs extends Multiplier {
    @Override
    protected void compute(PackedMatrix b, int index) {
      copyStart();
      long[] left = (long[]) a;
      long[] right = (long[]) b.array();
      for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
          int bAt = b.origin() + index + j * b.panelLength();
          long sum = 0;
          for (int k = 0; k < depth; k++) {
            sum += left[aAt + i * aRowStride + k * aDepthStride] * right[bAt + k];
          }
          ((long[]) c)[cAt + i * cStride + j] += sum;
        }
      }
    }
  }
}
