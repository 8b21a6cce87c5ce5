package ai.rondo.internal.kernel.vector;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.kernel.Transposer;

/**
 * The layout of a multiplier's copy of a block of A. Its rows are a constant distance apart, so a
 * tile reaches them all from one index, where any other stride costs two more instructions a row.
 */
final class Stage {
  /** The greatest depth of a block: its panel stays near the core, and C is seldom revisited. */
  static final int DEPTH = 512;

  /** An odd number of cache lines, so that the rows spread over all the cache's sets. */
  static final int STRIDE = DEPTH + 16;

  private Stage() {}

  /** Returns the floats that so many rows take. */
  static int length(int rows) {
    return (rows + 1) * STRIDE;
  }

  /**
   * Copies rows to the start of the stage. The last row is copied twice, so that a tile may be one
   * row taller than the rows that are left.
   */
  static void fill(
      float[] stage, Object a, int at, int rowStride, int depthStride, int rows, int depth) {
    if (rowStride == 1 && depthStride != 1) {
      Transposer.transpose(
          /* rows= */ depth, /* columns= */ rows, (float[]) a, at, depthStride, stage, 0, STRIDE);
    } else {
      for (int i = 0; i < rows; i++) {
        Runs.copy(a, at + i * rowStride, depthStride, stage, i * STRIDE, 1, depth);
      }
    }
    System.arraycopy(stage, (rows - 1) * STRIDE, stage, rows * STRIDE, depth);
  }
}
