package ai.rondo.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * A float cell's gates in one pass over all rows of a step, for one thread. The cells in {@code
 * ops.recurrent} give the equations and the order of the blocks. Tiny states and deltas are flushed
 * as by {@link Op#FLUSH}.
 */
public interface FusedCell {
  /** Writes r ⊙ h for {@link CellForm#GRU_RESET}, between its two products. */
  void reset(Object memory, int rows, int statesAt, int sumsAt);

  /** Replaces the states with those after a step whose sums are complete. */
  void advance(Object memory, int rows, int statesAt, int sumsAt);

  /**
   * Writes a step's deltas, and turns the gradients of its new states into those of its old ones,
   * leaving out the part that passes through R.
   */
  void differentiate(
      Object memory,
      int rows,
      int statesAt,
      int sumsAt,
      int gradientsAt,
      int deltasAt,
      int deltasStride);

  /**
   * Runs several steps, including their products with R, and gives the same bits as running them
   * one at a time. The sums of all the steps follow each other, and hold the products with W.
   *
   * @param y takes the h of step t and row i at {@code yAt + t * yStep + i * yRow}, unless it is
   *     null
   */
  void run(
      Object memory,
      int rows,
      int statesAt,
      int sumsAt,
      int steps,
      Recurrence r,
      @Nullable Object y,
      int yAt,
      int yStep,
      int yRow);

  /** Makes the fused cells of a back end. */
  @FunctionalInterface
  interface Factory {
    /** Returns null if the back end has no fused form of the cell. */
    @Nullable FusedCell create(CellLayout layout);
  }

  /**
   * The packed transpose of R. An SRU has none.
   *
   * @param candidate the last third, for {@link CellForm#GRU_RESET} alone
   */
  record Recurrence(@Nullable PackedMatrix gates, @Nullable PackedMatrix candidate) {}
}
