package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.Shapes;
import java.util.Objects;

/** A batch of one size: gathers rows' inputs, runs them at once, and scatters the outputs. */
final class Batch {
  /** A copy of the streams' program, so that all its workspaces have this batch's shapes. */
  final Program program;

  private final BatchAxes axes;
  private final int size;
  private final int[][] shapes;

  Batch(Program program, BatchAxes axes, int size) {
    this.program = program.copy();
    this.axes = axes;
    this.size = size;
    shapes = new int[axes.shapes.length][];
    for (int i = 0; i < shapes.length; i++) {
      shapes[i] = axes.shapes[i].clone();
      int axis = axes.inputs[i];
      if (axis != BatchAxes.NONE) {
        shapes[i][axis] = Shapes.dimension((long) size * shapes[i][axis]);
      }
    }
  }

  /** Gives results to so many linked rows, and returns the bytes that the run took. */
  long run(Row first, int count) {
    try (Workspace workspace = program.lend()) {
      for (int i = 0; i < shapes.length; i++) {
        gather(i, workspace.ownInput(i, axes.types[i], shapes[i]), first, count);
      }
      workspace.run(RunControl.NO_TIMEOUT);
      for (int i = 0; i < axes.outputs.length; i++) {
        scatter(i, first.plan.tensorAt(workspace.outputs(), i), first, count);
      }
      return workspace.bytes();
    }
  }

  /** The last row also pads the batch, since made-up values might fail where real ones don't. */
  private void gather(int input, Buffer batch, Row first, int count) {
    int axis = axes.inputs[input];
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
    int axis = axes.outputs[output];
    if (axis != BatchAxes.NONE && (axis >= batch.rank() || batch.dim(axis) % size != 0)) {
      throw new InvalidDataException(batch + " has no " + size + " rows along axis " + axis);
    }
    Row row = first;
    for (int part = 0; row != null && part < count; part++, row = row.next) {
      if (axis == BatchAxes.NONE) {
        row.takeResult(output, batch, 0, 0, 1);
      } else {
        row.takeResult(output, batch, axis, part, size);
      }
    }
  }
}
