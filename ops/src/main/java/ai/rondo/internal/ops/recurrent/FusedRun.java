package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.PackedMatrix;
import org.jspecify.annotations.Nullable;

/**
 * Hands a block of one {@link Track}'s steps to the back end in one call, which spares small cells
 * the cost of several calls a step. It serves steps that have the same rows, evenly spaced.
 */
record FusedRun(Track track, FusedCell cell, FusedCell.Recurrence recurrence, @Nullable Strided y) {
  /** Returns null unless the cell and its products are fusible, and only h is kept of each step. */
  static @Nullable FusedRun plan(Cell cell, Port[] outputs) {
    Track track = cell.track;
    FusedCell fused = cell.fused;
    if (fused == null || !cell.fusesRuns()) {
      return null;
    }
    Strided y = null;
    for (Port output : outputs) {
      if (output.everyStep() && output.state() != State.HIDDEN) {
        return null;
      }
      y = output.everyStep() ? output.tensor() : y;
    }
    @Nullable PackedMatrix[] parts = new PackedMatrix[2];
    for (int part = 0; part < track.recurrenceParts(); part++) {
      parts[part] = track.recurrence(part).fusible();
      if (parts[part] == null) {
        return null;
      }
    }
    return new FusedRun(track, fused, new FusedCell.Recurrence(parts[0], parts[1]), y);
  }

  /** Takes the steps of the walk from one index up to another, whose sums have been started. */
  void take(int from, int to, int rows, Rows states, Rows sums) {
    Object history = y == null ? null : y.buffer().array();
    int at = y == null ? 0 : track.locate(y, track.stepAt(from), 0);
    int step = y == null ? 0 : y.stepStride();
    int yStep = track.operands.layer.isReversed(track.direction) ? -step : step;
    int yRow = y == null ? 0 : y.rowStride();
    Object m = states.array();
    cell.run(m, rows, states.at(0), sums.at(0), to - from, recurrence, history, at, yStep, yRow);
  }
}
