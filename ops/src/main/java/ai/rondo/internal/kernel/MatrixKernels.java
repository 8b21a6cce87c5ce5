package ai.rondo.internal.kernel;

import ai.rondo.tensor.ElementType;

/**
 * The matrix product of one back end and one kind of array.
 *
 * <p>Each element is summed in the order of the depth, whatever the number of rows or columns in
 * the call, so splitting a product changes no bit of it.
 */
public interface MatrixKernels {
  /**
   * Returns the number of columns that are computed together: a power of two, at most 32. A range
   * of columns starts at a multiple of it, and is quickest if it also ends at one.
   */
  int columnUnit();

  /** Returns the bytes that a packed matrix takes, at most. */
  long footprint(int depth, int columns);

  /**
   * Returns a matrix with memory of its own, for weights that are packed once.
   *
   * @param type the type of the values; a back end may keep float16 ones in half the room
   */
  PackedMatrix constant(ElementType type, int depth, int columns);

  /** Returns a matrix in a step's working memory. */
  PackedMatrix temporary(int depth, int columns, Scratch scratch);

  /**
   * Returns a multiplier for one thread. It takes products of any size, and has the working memory
   * to be quickest up to so many rows and columns.
   */
  Multiplier multiplier(int rows, int columns, Scratch scratch);
}
