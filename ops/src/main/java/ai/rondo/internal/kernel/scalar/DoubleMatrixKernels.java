package ai.rondo.internal.kernel.scalar;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The double product: four columns at a time, so that the additions overlap. */
public final class DoubleMatrixKernels extends ColumnPanels<double[]> {
  @Override
  public void multiply(
      int rows,
      int depth,
      int columns,
      double[] a,
      int aOffset,
      int aStride,
      double[] packed,
      int packedOffset,
      int packedDepth,
      double @Nullable [] start,
      int startOffset,
      int startStride,
      double[] c,
      int cOffset,
      int cStride) {
    for (int i = 0; i < rows; i++) {
      int cAt = cOffset + i * cStride;
      if (start == null) {
        Arrays.fill(c, cAt, cAt + columns, 0);
      } else {
        System.arraycopy(start, startOffset + i * startStride, c, cAt, columns);
      }
      addRow(depth, columns, a, aOffset + i * aStride, packed, packedOffset, packedDepth, c, cAt);
    }
  }

  private static void addRow(
      int depth,
      int columns,
      double[] a,
      int aAt,
      double[] b,
      int bAt,
      int next,
      double[] c,
      int cAt) {
    for (int j0 = 0; j0 < columns; j0 += 4) {
      // Past the edge, the last column is computed again.
      int j1 = Math.min(j0 + 1, columns - 1);
      int j2 = Math.min(j0 + 2, columns - 1);
      int j3 = Math.min(j0 + 3, columns - 1);
      double c0 = c[cAt + j0];
      double c1 = c[cAt + j1];
      double c2 = c[cAt + j2];
      double c3 = c[cAt + j3];
      for (int k = 0; k < depth; k++) {
        double x = a[aAt + k];
        c0 += x * b[bAt + j0 * next + k];
        c1 += x * b[bAt + j1 * next + k];
        c2 += x * b[bAt + j2 * next + k];
        c3 += x * b[bAt + j3 * next + k];
      }
      c[cAt + j0] = c0;
      c[cAt + j1] = c1;
      c[cAt + j2] = c2;
      c[cAt + j3] = c3;
    }
  }
}
