package ai.rondo.internal.kernel.scalar;

import org.jspecify.annotations.Nullable;

/** The integer product, which wraps on overflow. */
public final class LongMatrixKernels extends ColumnPanels<long[]> {
  @Override
  public void multiply(
      int rows,
      int depth,
      int columns,
      long[] a,
      int aOffset,
      int aStride,
      long[] packed,
      int packedOffset,
      int packedDepth,
      long @Nullable [] start,
      int startOffset,
      int startStride,
      long[] c,
      int cOffset,
      int cStride) {
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        long sum = start == null ? 0 : start[startOffset + i * startStride + j];
        for (int k = 0; k < depth; k++) {
          sum += a[aOffset + i * aStride + k] * packed[packedOffset + j * packedDepth + k];
        }
        c[cOffset + i * cStride + j] = sum;
      }
    }
  }
}
