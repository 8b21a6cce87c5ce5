package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.FusedCell;
import ai.rondo.internal.kernel.PackedMatrix;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Hands a block of one {@link Track}'s steps to the back end in one call, which spares small cells
 * the cost of several calls a step. It serves runs in which no row has padding.
 */
final class FusedRun implements FusedCell.History {
  private final Track track;
  private final FusedCell cell;
  private final FusedCell.Recurrence recurrence;
  private final @Nullable Strided y;
  private int firstStep;

  private FusedRun(
      Track track, FusedCell cell, FusedCell.Recurrence recurrence, @Nullable Strided y) {
    this.track = track;
    this.cell = cell;
    this.recurrence = recurrence;
    this.y = y;
  }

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
  void take(int from, int to, Rows states, Rows sums) {
    firstStep = track.stepAt(from);
    cell.run(
        states.floats(),
        track.rows,
        states.at(0),
        sums.at(0),
        to - from,
        recurrence,
        y != null ? this : null);
  }

  @Override
  public float[] array() {
    return y().buffer().floats();
  }

  @Override
  public int at() {
    return track.locate(y(), firstStep, 0);
  }

  @Override
  public int stepStride() {
    return track.operands.layer.isReversed(track.direction) ? -y().stepStride() : y().stepStride();
  }

  @Override
  public int rowStride() {
    return y().rowStride();
  }

  private Strided y() {
    return Objects.requireNonNull(y);
  }
}
