package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Call;

/**
 * One direction's deltas for all steps, from which the gradients of X and of the weights follow.
 *
 * @param cell the cell that wrote them
 * @param rows the deltas, by {@link Schedule} position
 */
record Deltas(int direction, Cell cell, Rows rows) {
  static Deltas allocate(Cell cell, Call call) {
    Operands operands = cell.track.operands;
    Sizes sizes = operands.sizes;
    Frame frame = new Frame();
    Rows rows =
        frame.reserve((long) sizes.steps * sizes.batch, (long) cell.deltaBlocks() * sizes.hidden);
    frame.allocate(call, operands.type);
    return new Deltas(cell.track.direction, cell, rows);
  }
}
