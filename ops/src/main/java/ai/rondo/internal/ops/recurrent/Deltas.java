package ai.rondo.internal.ops.recurrent;

/**
 * One direction's deltas for all steps, from which the gradients of X and of the weights follow.
 *
 * @param cell the cell that wrote them
 * @param rows the deltas, by {@link Schedule} position
 */
record Deltas(int direction, Cell cell, Rows rows) {
  static Deltas reserve(Cell cell) {
    Operands operands = cell.track.operands;
    Sizes sizes = operands.sizes;

    Rows rows =
        operands.frame.reserve(
            (long) sizes.steps * sizes.batch, (long) cell.deltaBlocks() * sizes.hidden);

    return new Deltas(cell.track.direction, cell, rows);
  }
}
