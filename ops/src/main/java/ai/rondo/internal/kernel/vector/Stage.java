package ai.rondo.internal.kernel.vector;

/**
 * A thread's copy of a block of A. Its rows are a constant distance apart, so a tile reaches them
 * all from one index, where rows of any other stride cost it two more instructions each.
 */
final class Stage {
  /** The greatest depth of a block: its panel stays near the core, and C is seldom revisited. */
  static final int DEPTH = 512;

  /** An odd number of cache lines, so that the rows spread over all the cache's sets. */
  static final int STRIDE = DEPTH + 16;

  private static final ThreadLocal<float[]> ROWS = new ThreadLocal<>();

  private Stage() {}

  /**
   * Copies the rows to the start of the stage, and returns it. The last row stands there twice, for
   * a tile that is one row taller than what is left.
   */
  static float[] of(float[] a, int aAt, int aStride, int rows, int depth) {
    float[] stage = ROWS.get();
    if (stage == null || stage.length <= rows * STRIDE) {
      stage = new float[(rows + 1) * STRIDE];
      ROWS.set(stage);
    }
    for (int i = 0; i <= rows; i++) {
      System.arraycopy(a, aAt + Math.min(i, rows - 1) * aStride, stage, i * STRIDE, depth);
    }
    return stage;
  }
}
