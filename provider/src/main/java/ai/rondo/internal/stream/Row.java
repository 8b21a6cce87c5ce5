package ai.rondo.internal.stream;

import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One stream's part of a batch: the program's inputs for it, and a place for the outputs. Rows are
 * linked into the groups of a {@link Round}, so that a round allocates nothing.
 */
final class Row {
  /** The {@link #index} of a row that is in no round. */
  static final int FREE = -1;

  final StreamPlan plan;
  final Value[] arguments;

  /** By output of the program. Each keeps its memory for as long as its shape recurs. */
  final Buffer[] results;

  /** The program that runs this row alone. An empty chunk may have one of its own. */
  Program program;

  /** The stream's position in the round's list. */
  int index = FREE;

  /** A number that is equal for rows that {@link #hasTheShapesOf} each other. */
  int hash;

  /** The next row of the same group. */
  @Nullable Row next;

  /** In the first row of a group, the first row of the next group. */
  @Nullable Row nextGroup;

  /** Why the stream's last group of several could not be a batch. */
  @Nullable String obstacle;

  Row(StreamPlan plan, Value[] arguments) {
    this.plan = plan;
    this.arguments = arguments;
    program = plan.program;
    results = new Buffer[program.outputs().size()];
    Arrays.setAll(results, output -> Buffer.over(FirstStep.LEFT_OUT));
  }

  DenseTensor argument(int input) {
    return Absent.is(arguments[input]) ? FirstStep.LEFT_OUT : (DenseTensor) arguments[input];
  }

  /** Returns whether an optional input is empty, which cannot be stacked. */
  boolean leavesAnInputOut() {
    for (Value argument : arguments) {
      if (Absent.is(argument)) {
        return true;
      }
    }
    return false;
  }

  boolean hasTheShapesOf(Row other) {
    boolean same = hash == other.hash && plan == other.plan;
    for (int i = 0; same && i < arguments.length; i++) {
      same =
          Absent.is(arguments[i]) == Absent.is(other.arguments[i])
              && StreamState.has(argument(i), other.argument(i).type(), other.argument(i).dims());
    }
    return same;
  }

  /** Computes the results of this row by itself, and returns the bytes that the run took. */
  long runAlone() {
    try (Workspace workspace = program.run(arguments, RunControl.NO_TIMEOUT)) {
      for (int i = 0; i < results.length; i++) {
        takeResult(i, plan.tensorAt(workspace.outputs(), i), 0, 0, 1);
      }
      return workspace.bytes();
    }
  }

  /** Writes an input into one of so many equal parts of a batch along an axis. */
  void giveArgument(int input, Buffer batch, int axis, int part, int parts) {
    DenseTensor tensor = argument(input);
    int runs = Shapes.size(tensor.dims(), 0, axis);
    int length = Shapes.size(tensor.dims(), axis, tensor.dims().length);
    for (int run = 0; run < runs; run++) {
      Runs.copy(tensor.array(), run * length, batch.array(), (run * parts + part) * length, length);
    }
  }

  /** Keeps one of so many equal parts of an output along an axis. */
  void takeResult(int output, Buffer batch, int axis, int part, int parts) {
    Buffer result = results[output];
    if (!isPartOf(batch, result, axis, parts)) {
      int[] shape = batch.shape().clone();
      if (parts > 1) {
        shape[axis] /= parts;
      }
      result.resize(batch.type(), shape);
    }
    int runs = Shapes.size(result.shape(), 0, axis);
    int length = Shapes.size(result.shape(), axis, result.rank());
    for (int run = 0; run < runs; run++) {
      Runs.copy(batch.array(), (run * parts + part) * length, result.array(), run * length, length);
    }
  }

  private static boolean isPartOf(Buffer batch, Buffer part, int axis, int parts) {
    boolean fits = part.type() == batch.type() && part.rank() == batch.rank();
    for (int i = 0; fits && i < part.rank(); i++) {
      fits = batch.dim(i) == (i == axis ? part.dim(i) * parts : part.dim(i));
    }
    return fits;
  }
}
