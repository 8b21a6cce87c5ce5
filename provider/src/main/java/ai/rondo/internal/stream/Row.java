package ai.rondo.internal.stream;

import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.RunControl;
import ai.rondo.internal.plan.Workspace;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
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

  /** Stands for no lane, where a result is not one of a batch. */
  static final int WHOLE = -1;

  final StreamPlan plan;
  final Value[] arguments;

  /** By output of the program. Each keeps its memory for as long as its shape recurs. */
  final Buffer[] results;

  /** By output: the result of the shape that it had before, if it has changed. */
  private final @Nullable Buffer[] earlier;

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
    earlier = new Buffer[results.length];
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
        takeResult(i, plan.tensorAt(workspace.outputs(), i), WHOLE);
      }
      return workspace.bytes();
    }
  }

  /**
   * Returns whether two rows agree in their settings, such as a sample rate. Those are the fed
   * inputs of a fixed shape that hold integers, or one number.
   */
  boolean hasTheSettingsOf(Row other) {
    boolean same = true;
    for (int input : plan.fedInputs) {
      DenseTensor own = argument(input);
      if ((own.size() == 1 || !own.type().isFloatingPoint())
          && !Inputs.isOpen(program.inputs().get(input))) {
        same &= own.equals(other.argument(input));
      }
    }
    return same;
  }

  /** Keeps one lane of an output, or the {@link #WHOLE} of it. */
  void takeResult(int output, Buffer value, int lane) {
    int[] shape = value.shape();
    int first = lane == WHOLE ? 0 : 1;
    if (!fits(results[output], value, first)) {
      // With a stride, the number of frames goes back and forth between two values.
      Buffer other = earlier[output];
      earlier[output] = results[output];
      results[output] = other != null ? other : Buffer.over(FirstStep.LEFT_OUT);
    }
    Buffer result = results[output];
    if (!fits(result, value, first)) {
      result.resize(value.type(), Arrays.copyOfRange(shape, first, shape.length));
    }
    Runs.copy(value.array(), first * lane * result.size(), result.array(), 0, result.size());
  }

  private static boolean fits(Buffer result, Buffer value, int first) {
    return result.type() == value.type()
        && Arrays.equals(result.shape(), 0, result.rank(), value.shape(), first, value.rank());
  }
}
