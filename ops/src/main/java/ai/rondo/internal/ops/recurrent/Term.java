package ai.rondo.internal.ops.recurrent;

/**
 * A part of a weight's gradient: the sum, over all steps and rows, of some blocks of the cell's
 * deltas, each times a factor.
 *
 * @param weight the input whose gradient this is part of
 * @param firstBlock where the part starts within a direction of that input, in blocks of H rows
 * @param firstDelta the first block of the deltas
 * @param blocks how many blocks. That of Wp has only P rows
 */
record Term(Input weight, int firstBlock, int firstDelta, int blocks, Factor factor) {
  /** What the deltas are multiplied by, as an outer product. */
  enum Factor {
    /** Nothing, as for a bias. */
    ONE,
    /** The step's input. */
    X,
    /** The hidden state before the step. */
    PREVIOUS_H,
    /** A vector that the cell leaves in the last block of its deltas. */
    LAST_DELTA
  }
}
