package ai.rondo.internal.kernel;

/**
 * The right-hand side B [depth, columns] of a product, in a layout that only its back end knows. It
 * goes with the {@link Multiplier}s of the {@link MatrixKernels} that made it. Once filled, any
 * number of threads may multiply by it.
 */
public interface PackedMatrix {
  int depth();

  int columns();

  /**
   * Resizes the matrix, to at most its original size in each dimension. Its contents are then
   * undefined.
   */
  PackedMatrix resize(int depth, int columns);

  /** Sets every element (k, j) to {@code source[at + k * depthStride + j * columnStride]}. */
  void pack(Object source, int at, int depthStride, int columnStride);
}
