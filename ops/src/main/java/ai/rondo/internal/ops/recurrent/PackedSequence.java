package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Buffer;

/** X, or its gradient, with one row per {@link Schedule} position and so without its padding. */
final class PackedSequence {
  final Rows rows;
  private final Operands operands;
  private final Strided tensor;

  PackedSequence(Operands operands, Buffer buffer) {

    this.operands = operands;
    this.tensor = operands.view(Input.X, buffer);
    this.rows =
        operands.frame.reserve(
            (long) operands.sizes.steps * operands.sizes.batch, operands.sizes.features);
  }

  /** Copies the tensor into the rows. */
  void gather() {
    copy(true);
  }

  /** Copies the rows into the tensor, whose padding becomes 0. */
  void scatter() {
    if (operands.schedule.hasPadding()) {
      tensor.buffer().clear();
    }
    copy(false);
  }

  private void copy(boolean gather) {
    Schedule schedule = operands.schedule;
    int features = operands.sizes.features;
    for (int step = 0, position = 0; position < schedule.positions(); step++) {
      int count = schedule.rowsAt(step);
      int even = schedule.hasPadding() ? 1 : count;
      for (int rank = 0; rank < count; rank += even, position += even) {
        int at = tensor.at(step, 0, schedule.row(rank));
        if (gather) {
          operands.frame.load(
              even,
              rows.at(position),
              rows.stride,
              tensor.buffer(),
              at,
              tensor.rowStride(),
              features);
        } else {
          operands.frame.store(
              even,
              rows.at(position),
              rows.stride,
              tensor.buffer(),
              at,
              tensor.rowStride(),
              features);
        }
      }
    }
  }
}
