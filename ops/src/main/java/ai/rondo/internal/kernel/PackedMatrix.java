package ai.rondo.internal.kernel;

/**
 * The right-hand side B [depth, columns] of a product, in a layout that only its back end knows. It
 * goes with the {@link Multiplier}s of the {@link MatrixKernels} that made it. Once filled, any
 * number of threads may multiply by it.
 */
public interface PackedMatrix {
  int depth();

  int columns();

  /** Gives the matrix a size, at most its first one in each dimension, and leftover contents. */
  PackedMatrix resize(int depth, int columns);

  /** Sets every element (k, j) to {@code source[at + k * depthStride + j * columnStride]}. */
  void pack(Object source, int at, int depthStride, int columnStride);

  /** Sets every element to zero. */
  void clear();

  /**
   * Sets {@code count} elements of a row, from a column on, to evenly spaced elements of an array.
   * After {@link #clear}, this fills a temporary matrix piece by piece, as with image patches.
   */
  void put(int row, int column, int count, Object source, int at, int step);
}
