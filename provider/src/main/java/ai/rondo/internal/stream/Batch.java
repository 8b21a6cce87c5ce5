package ai.rondo.internal.stream;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.DenseTensor;
import java.util.Objects;

/**
 * A batch of one size: gathers rows' inputs into lanes, runs them at once, and scatters the
 * outputs.
 */
final class Batch {
  /** A copy of the streams' program, so that all its workspaces have this batch's shapes. */
  final Program program;

  private final int lanes;
  private final int[][] shapes;

  Batch(Row like, int lanes) {
    this.program = like.program.inLanes(lanes);
    this.lanes = lanes;
    shapes = new int[like.arguments.length][];
    for (int i = 0; i < shapes.length; i++) {
      int[] shape = like.argument(i).dims();
      shapes[i] = new int[shape.length + 1];
      shapes[i][0] = lanes;
      System.arraycopy(shape, 0, shapes[i], 1, shape.length);
    }
  }

  /** Gives results to so many linked rows. */
  void run(Row first, int count) {
    try (Workspace workspace = program.lend()) {
      for (int i = 0; i < shapes.length; i++) {
        gather(i, workspace.ownInput(i, first.argument(i).type(), shapes[i]), first, count);
      }
      workspace.run(RunControl.NO_TIMEOUT);
      for (int i = 0; i < first.results.length; i++) {
        Buffer output = first.plan.tensorAt(workspace.outputs(), i);
        Row row = first;
        for (int lane = 0; row != null && lane < count; lane++, row = row.next) {
          row.takeResult(i, output, workspace.isFixed(i) ? Row.WHOLE : lane);
        }
      }
    }
  }

  /** The last row also pads the batch, since made-up values might fail where real ones don't. */
  private void gather(int input, Buffer batch, Row first, int count) {
    Row row = first;
    for (int lane = 0; lane < lanes; lane++) {
      DenseTensor tensor = row.argument(input);
      Runs.copy(tensor.array(), 0, batch.array(), lane * tensor.size(), tensor.size());
      row = lane + 1 < count ? Objects.requireNonNull(row.next) : row;
    }
  }
}
