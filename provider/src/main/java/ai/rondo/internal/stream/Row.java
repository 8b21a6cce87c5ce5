package ai.rondo.internal.stream;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One stream's part of a batch: the program's inputs for it, and a place for the outputs. */
class Row {
  final StreamPlan plan;
  final Value[] arguments;

  /** By output of the program. A tensor is written again for as long as its shape recurs. */
  final @Nullable DenseTensor[] results;

  /** The program that runs this row alone. An empty chunk may have one of its own. */
  Program program;

  /** The next row of the same group. */
  @Nullable Row next;

  Row(StreamPlan plan, Value[] arguments) {
    this.plan = plan;
    this.arguments = arguments;
    this.program = plan.program;
    this.results = new DenseTensor[plan.program.outputs().size()];
  }

  final DenseTensor argument(int input) {
    return Absent.is(arguments[input]) ? FirstStep.LEFT_OUT : (DenseTensor) arguments[input];
  }

  /** Returns whether an optional input is empty, which cannot be stacked. */
  final boolean leavesAnInputOut() {
    for (Value argument : arguments) {
      if (Absent.is(argument)) {
        return true;
      }
    }
    return false;
  }

  final DenseTensor result(int output) {
    return Objects.requireNonNull(results[output]);
  }

  /** Returns a number that is equal for rows that {@link #hasTheShapesOf} each other. */
  final int hashOfShapes() {
    int hash = 0;
    for (int i = 0; i < arguments.length; i++) {
      hash = 31 * hash + Arrays.hashCode(argument(i).dims());
    }
    return hash;
  }

  final boolean hasTheShapesOf(Row other) {
    boolean same = plan == other.plan;
    for (int i = 0; same && i < arguments.length; i++) {
      same =
          Absent.is(arguments[i]) == Absent.is(other.arguments[i])
              && Outputs.has(argument(i), other.argument(i).type(), other.argument(i).dims());
    }
    return same;
  }

  /** Computes the results of this row by itself, and returns the bytes that the run took. */
  final long runAlone() {
    Workspace workspace = program.acquire(arguments);
    try {
      workspace.run(RunControl.NO_TIMEOUT);
      for (int i = 0; i < results.length; i++) {
        takeResult(i, Outputs.tensorAt(plan, workspace, i), BatchAxes.NONE, 0, 1);
      }
      return workspace.bytes();
    } finally {
      program.release(workspace);
    }
  }

  /** Writes an input into one of so many equal parts of a batch along an axis. */
  final void giveArgument(int input, Buffer batch, int axis, int part, int parts) {
    DenseTensor tensor = argument(input);
    int runs = Shapes.size(tensor.dims(), 0, axis);
    int length = Shapes.size(tensor.dims(), axis, tensor.dims().length);
    for (int run = 0; run < runs; run++) {
      System.arraycopy(
          tensor.array(), run * length, batch.array(), (run * parts + part) * length, length);
    }
  }

  /** Keeps one of so many equal parts of an output, or all of one that has no batch axis. */
  final void takeResult(int output, Buffer batch, int axis, int part, int parts) {
    DenseTensor tensor = results[output];
    if (tensor == null || !isPartOf(batch, tensor, axis, parts)) {
      int[] shape = batch.shape().clone();
      if (axis != BatchAxes.NONE) {
        shape[axis] /= parts;
      }
      tensor = DenseTensor.from(Tensor.zeros(batch.type(), shape));
      results[output] = tensor;
    }
    if (axis == BatchAxes.NONE) {
      System.arraycopy(batch.array(), 0, tensor.array(), 0, tensor.size());
      return;
    }
    int runs = Shapes.size(tensor.dims(), 0, axis);
    int length = Shapes.size(tensor.dims(), axis, tensor.dims().length);
    for (int run = 0; run < runs; run++) {
      System.arraycopy(
          batch.array(), (run * parts + part) * length, tensor.array(), run * length, length);
    }
  }

  private static boolean isPartOf(Buffer batch, DenseTensor tensor, int axis, int parts) {
    int[] dims = tensor.dims();
    boolean fits = tensor.type() == batch.type() && dims.length == batch.rank();
    for (int i = 0; fits && i < dims.length; i++) {
      fits = batch.dim(i) == (i == axis ? dims[i] * parts : dims[i]);
    }
    return fits;
  }
}
