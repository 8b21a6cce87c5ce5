package ai.rondo.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * The matrix product C = A·B, with B packed into panels. A and C are row-major.
 *
 * <p>Each element is summed in the order of the depth, whatever the number of rows or columns in
 * the call, so splitting a product changes no bit of it.
 *
 * @param <A> {@code float[]}, {@code double[]} or {@code long[]}
 */
public interface MatrixKernels<A> {
  /**
   * Returns the columns per panel. Panels follow each other, so column {@code j}, a multiple of
   * this, starts at {@code j * depth} in a packed matrix.
   */
  int panelWidth();

  /** Returns the array length that a packed matrix needs. */
  int packedLength(int depth, int columns);

  /** Packs B, whose element (k, j) is {@code b[offset + k * depthStride + j * columnStride]}. */
  void pack(
      A b,
      int offset,
      int depthStride,
      int columnStride,
      int depth,
      int columns,
      A packed,
      int packedOffset);

  /**
   * Computes C = start + A·B for A [rows, depth] and C [rows, columns]. The start is zero if null,
   * a bias row if its stride is 0, and may be C itself.
   */
  default void multiply(
      int rows,
      int depth,
      int columns,
      A a,
      int aOffset,
      int aStride,
      A packed,
      int packedOffset,
      @Nullable A start,
      int startOffset,
      int startStride,
      A c,
      int cOffset,
      int cStride) {
    multiply(
        rows,
        depth,
        columns,
        a,
        aOffset,
        aStride,
        packed,
        packedOffset,
        depth,
        start,
        startOffset,
        startStride,
        c,
        cOffset,
        cStride);
  }

  /**
   * Multiplies by some consecutive rows of a matrix that was packed with {@code packedDepth} rows.
   * Its row {@code k} starts {@code k * panelWidth()} further on.
   */
  void multiply(
      int rows,
      int depth,
      int columns,
      A a,
      int aOffset,
      int aStride,
      A packed,
      int packedOffset,
      int packedDepth,
      @Nullable A start,
      int startOffset,
      int startStride,
      A c,
      int cOffset,
      int cStride);
}
