package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.ShapedProgram;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Objects;

/** A batch of one size: gathers rows' inputs, runs them at once, and scatters the outputs. */
final class Batch {
  private final BatchAxes axes;
  private final int size;
  private final ShapedProgram program;

  Batch(Row like, BatchAxes axes, int size) {
    this.axes = axes;
    this.size = size;
    ElementType[] types = new ElementType[like.arguments.length];
    int[][] shapes = new int[types.length][];
    for (int i = 0; i < types.length; i++) {
      types[i] = like.argument(i).type();
      shapes[i] = like.argument(i).shape();
      int axis = axes.ofInput(i);
      if (axis != BatchAxes.NONE) {
        shapes[i][axis] = Shapes.dimension((long) size * shapes[i][axis]);
      }
    }
    program = new ShapedProgram(like.plan.program, types, shapes);
  }

  /** Gives results to so many linked rows, and returns the bytes that the run took. */
  long run(Row first, int count) {
    Workspace workspace = program.acquire();
    try {
      for (int i = 0; i < first.arguments.length; i++) {
        gather(i, workspace.input(i), first, count);
      }
      workspace.run(RunControl.NO_TIMEOUT);
      for (int i = 0; i < first.results.length; i++) {
        scatter(i, Outputs.tensorAt(first.plan, workspace, i), first, count);
      }
      return workspace.bytes();
    } finally {
      program.release(workspace);
    }
  }

  /** The last row also pads the batch, since made-up values might fail where real ones don't. */
  private void gather(int input, Buffer batch, Row first, int count) {
    int axis = axes.ofInput(input);
    if (axis == BatchAxes.NONE) {
      first.giveArgument(input, batch, 0, 0, 1);
      return;
    }
    Row row = first;
    for (int part = 0; part < size; part++) {
      row.giveArgument(input, batch, axis, part, size);
      row = part + 1 < count ? Objects.requireNonNull(row.next) : row;
    }
  }

  private void scatter(int output, Buffer batch, Row first, int count) {
    int axis = axes.ofOutput(output);
    if (axis != BatchAxes.NONE && (axis >= batch.rank() || batch.dim(axis) % size != 0)) {
      throw new InvalidDataException(batch + " has no " + size + " rows along axis " + axis);
    }
    Row row = first;
    for (int part = 0; part < count; part++) {
      Objects.requireNonNull(row).takeResult(output, batch, axis, part, size);
      row = row.next;
    }
  }

  void dropWorkspaces() {
    program.dropWorkspaces();
  }
}
