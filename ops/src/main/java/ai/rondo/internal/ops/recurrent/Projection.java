package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.PackedMatrix;
import org.jspecify.annotations.Nullable;

/** One {@link Track}'s product with W, or with a part of R. It gets all rows of a step at once. */
interface Projection {
  /** A node's W or R, ready for products. */
  interface Source {
    /** Returns the matrices of each direction. */
    int parts();

    /** Reads whatever may differ from the last run, once the schedule is up to date. */
    void refresh();

    /**
     * Returns the product with one matrix of a track's direction.
     *
     * @param everyStep whether it is taken at every step, as R's is
     */
    Projection projection(Track track, int part, boolean everyStep);
  }

  /**
   * Computes c = start + a·matrix. The operand a is read from its column {@code from} on, and start
   * and c are shifted by {@code to} columns. The product may spill into the slack of c.
   */
  void multiply(int rows, Rows a, int from, @Nullable Rows start, Rows c, int to);

  /** Returns the matrix, if a fused run of steps may multiply by it in place of this object. */
  default @Nullable PackedMatrix fusible() {
    return null;
  }
}
