package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import java.util.ArrayList;
import java.util.List;

/** One task's share of the positions of dX = Σ δ·W, summed over the directions in their order. */
final class InputGradient implements Runnable {
  private static final int BLOCK_ROWS = 192;

  private final Operands operands;
  private final List<Deltas> directions = new ArrayList<>();
  private final PackedWeights w;
  private final Multiplier multiplier;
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
    this.multiplier =
        operands.multiplier(Math.min(BLOCK_ROWS, operands.sizes.steps * operands.sizes.batch));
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
        PackedMatrix matrix = w.matrix(direction, 0);
        Object m = dx.array();
        multiplier
            .left(m, deltas.rows().at(0), deltas.rows().stride)
            .start(direction == 0 ? null : m, dx.at(0), dx.stride)
            .result(m, dx.at(0), dx.stride)
            .columnRange(0, operands.padded(matrix.columns()))
            .multiply(rows, matrix);
        for (int row = 0; row < rows; row++) {
          deltas.cell().addSkipGradient(deltas.rows(), dx, row);
        }
      }
    }
  }
}
