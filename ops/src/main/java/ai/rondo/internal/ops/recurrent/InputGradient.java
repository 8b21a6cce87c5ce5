package ai.rondo.internal.ops.recurrent;

import java.util.ArrayList;
import java.util.List;

/** One task's share of the positions of dX = Σ δ·W, summed over the directions in their order. */
final class InputGradient implements Runnable {
  private static final int BLOCK_ROWS = 192;

  private final Operands operands;
  private final List<Deltas> directions = new ArrayList<>();
  private final PackedWeights w;
  private final Rows dx;
  private final int task;
  private final int tasks;

  InputGradient(
      Operands operands, List<Deltas> deltas, PackedWeights w, Rows dx, int task, int tasks) {
    this.operands = operands;
    for (Deltas shared : deltas) {
      directions.add(new Deltas(shared.direction(), shared.cell(), shared.rows().window()));
    }
    this.w = w;
    this.dx = dx.window();
    this.task = task;
    this.tasks = tasks;
  }

  @Override
  public void run() {
    int positions = operands.schedule.positions();
    int end = Track.share(positions, task + 1, tasks);
    for (int first = Track.share(positions, task, tasks); first < end; first += BLOCK_ROWS) {
      operands.context.checkCancelled();
      int rows = Math.min(BLOCK_ROWS, end - first);
      dx.moveTo(first);
      for (int direction = 0; direction < directions.size(); direction++) {
        Deltas deltas = directions.get(direction);
        deltas.rows().moveTo(first);
        PackedWeights.Matrix matrix = w.matrix(direction, 0);
        matrix.multiply(0, matrix.width, rows, deltas.rows(), 0, direction == 0 ? null : dx, dx, 0);
        for (int row = 0; row < rows; row++) {
          deltas.cell().addSkipGradient(deltas.rows(), dx, row);
        }
      }
    }
  }
}
