package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Tiles.PANEL;

import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Rehearsal;
import ai.rondo.internal.kernel.Scratch;

/** Rehearses the tiles for products of some heights, so that a model waits only for its own. */
final class ProductRehearsal extends Rehearsal {
  private static final int DEPTH = 128;

  /** Strips of four panels, of two and of one. */
  private static final int COLUMNS = 7 * PANEL;

  private static final Rehearsal ONE_ROW = new ProductRehearsal(1);
  private static final Rehearsal TWO_ROWS = new ProductRehearsal(2);
  private static final Rehearsal FOUR_ROWS = new ProductRehearsal(4);

  /** With these heights, every tile of every vector width is used. */
  private static final Rehearsal MORE_ROWS = new ProductRehearsal(16, 13, 1, 2);

  private final int[] heights;

  /** Takes the tallest product first. */
  private ProductRehearsal(int... heights) {
    this.heights = heights;
  }

  static Rehearsal forRows(int rows) {
    return rows > 4 ? MORE_ROWS : rows > 2 ? FOUR_ROWS : rows == 2 ? TWO_ROWS : ONE_ROW;
  }

  @Override
  protected Runnable trial(boolean vector) {
    Scratch scratch =
        (type, length) -> {
          float[] array = new float[length];
          return () -> array;
        };
    PackedMatrix b = new VectorMatrixKernels().temporary(DEPTH, COLUMNS, scratch);
    Multiplier multiplier =
        vector ? new VectorMultiplier(heights[0], scratch, false) : new PlainMultiplier();
    float[] a = new float[heights[0] * DEPTH];
    float[] c = new float[heights[0] * COLUMNS];
    return () -> {
      for (int rows : heights) {
        multiplier.left(a, 0, DEPTH).result(c, 0, COLUMNS).multiply(rows, b);
      }
    };
  }
}
