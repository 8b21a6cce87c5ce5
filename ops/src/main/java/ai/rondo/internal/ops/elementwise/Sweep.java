package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.ArrayKernels.Repeats;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Lanes;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Runs a {@link Formula} over floating-point tensors that broadcast to the output. The output is
 * cut into rows along which each input is either contiguous or one repeated element. All lines run
 * on one block of rows before the next block starts, so that the values between them stay cached.
 */
public final class Sweep implements Step {
  /** Rows shorter than this cost more than expanding the inputs does. */
  private static final int SHORTEST_ROW = 16;

  /** The elements in a block, if several lines pass over it. */
  private static final int BLOCK = 2048;

  /** The elements between two checks of the deadline, and in a block for a single line. */
  private static final int LONG_BLOCK = 1 << 18;

  private final ArrayKernels kernels;
  private final RunContext context;
  private final Formula formula;

  /** By value of the formula. Those of its lines are the output, or temporaries of one block. */
  private final Buffer[] values;

  private final Buffer y;

  /** The axes outside the rows, and by input their strides. */
  private final int[] planes;

  private final int[][] planeStrides;
  private final int rows;
  private final int n;

  // By value: the distances between its rows, and between the elements of a row.
  private final int[] rowStrides;
  private final int[] steps;

  private final int blockRows;
  private final int blockColumns;

  /** By value: where the block under way starts. */
  private final int[] starts;

  private Sweep(
      Call call,
      ArrayKernels kernels,
      Formula formula,
      Buffer y,
      Buffer[] inputs,
      List<int[]> axes) {
    this.kernels = kernels;
    this.context = call.context();
    this.formula = formula;
    this.y = y;
    int count = inputs.length;
    int[] columnAxis = axes.get(0);
    int[] rowAxis = axes.size() > 1 ? axes.get(1) : axis(1, count);
    n = columnAxis[count];
    rows = rowAxis[count];
    planes = new int[Math.max(0, axes.size() - 2)];
    planeStrides = new int[count][planes.length];
    for (int axis = 0; axis < planes.length; axis++) {
      int[] outer = axes.get(axes.size() - 1 - axis);
      planes[axis] = outer[count];
      for (int i = 0; i < count; i++) {
        planeStrides[i][axis] = outer[i];
      }
    }
    int block = formula.lines.length == 1 ? LONG_BLOCK : BLOCK;
    blockColumns = Math.min(n, block);
    blockRows = Math.min(rows, block / blockColumns);
    values = Arrays.copyOf(inputs, count + formula.lines.length);
    rowStrides = Arrays.copyOf(rowAxis, values.length);
    steps = Arrays.copyOf(columnAxis, values.length);
    starts = new int[values.length];
    int[] places = formula.places();
    Buffer[] byPlace = new Buffer[places.length];
    byPlace[0] = y;
    for (int line = 0; line < places.length; line++) {
      if (byPlace[places[line]] == null) {
        byPlace[places[line]] = call.scratch(y.type(), blockRows, blockColumns);
      }
      values[count + line] = byPlace[places[line]];
      rowStrides[count + line] = places[line] == 0 ? n : blockColumns;
      steps[count + line] = 1;
    }
  }

  /** Returns the operator that applies a formula to a node's first inputs. */
  static Operator operator(NodeDefinition node, Formula formula) {
    ArrayKernels kernels = node.backend().arrays();
    return call -> of(call, kernels, formula);
  }

  /** Declares the output of a formula on a node's first inputs, and plans it on the back end. */
  static Step of(Call call, ArrayKernels kernels, Formula formula) {
    call.useBackEnd();
    Buffer[] inputs = new Buffer[formula.inputs];
    int[] shape = {};
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] = call.input(i);
      shape = Shapes.broadcast(shape, inputs[i].shape());
    }
    int size = Shapes.size(shape);
    call.flops((long) formula.lines.length * size);
    // A single line can overwrite an input, which keeps less memory in the cache.
    Buffer y = null;
    boolean overwrites = formula.lines.length == 1 && !Storage.isNarrow(inputs[0].type());
    for (int i = 0; overwrites && y == null && i < inputs.length && inputs[i].size() == size; i++) {
      y = call.inPlace(0, i, shape);
    }
    return plan(
        call,
        kernels,
        formula,
        y != null ? y : call.output(0, inputs[0].type(), shape),
        inputs,
        call::isFixed);
  }

  /**
   * Plans a formula that has lines.
   *
   * @param isFixed tells which of the inputs are the same on every run
   */
  public static Step plan(
      Call call,
      ArrayKernels kernels,
      Formula formula,
      Buffer y,
      Buffer[] inputs,
      IntPredicate isFixed) {
    if (y.size() == 0) {
      return Step.NONE;
    }
    List<int[]> axes = axes(y, inputs);
    boolean shortRows = axes.size() > 1 && axes.get(0)[inputs.length] < SHORTEST_ROW;
    List<Step> steps = new ArrayList<>();
    Buffer[] dense = inputs.clone();
    for (int i = 0; i < inputs.length; i++) {
      // With three inputs, the first line might otherwise find both of its operands repeated.
      if ((shortRows && inputs[i].size() > 1) || (i == 0 && inputs.length > 2)) {
        Operand operand = Operand.expanded(call, inputs[i], isFixed.test(i), y.shape());
        dense[i] = operand.buffer().reshaped(y.shape());
        steps.add(operand.step());
      }
    }
    steps.add(new Sweep(call, kernels, formula, y, dense, axes(y, dense)));
    return Step.inOrder(steps);
  }

  /**
   * Returns the axes from the innermost on, with neighbours joined where every input walks them as
   * one. Each has the stride of every input, and then its size.
   */
  private static List<int[]> axes(Buffer y, Buffer[] inputs) {
    int count = inputs.length;
    int[][] strides = new int[count][];
    for (int i = 0; i < count; i++) {
      strides[i] = Shapes.broadcastStrides(inputs[i].shape(), y.rank());
    }
    List<int[]> axes = new ArrayList<>();
    for (int dim = y.rank() - 1; dim >= 0; dim--) {
      int[] axis = axis(y.dim(dim), count);
      int[] inner = axes.isEmpty() ? axis : axes.get(axes.size() - 1);
      boolean joins = !axes.isEmpty();
      for (int i = 0; i < count; i++) {
        axis[i] = strides[i][dim];
        joins &= axis[i] == inner[i] * inner[count];
      }
      if (joins) {
        inner[count] *= y.dim(dim);
      } else if (y.dim(dim) > 1) {
        axes.add(axis);
      }
    }
    return axes.isEmpty() ? List.of(axis(1, count)) : axes;
  }

  private static int[] axis(int size, int inputs) {
    int[] axis = new int[inputs + 1];
    Arrays.fill(axis, 1);
    axis[inputs] = size;
    return axis;
  }

  @Override
  public boolean hasLaneForm() {
    return true;
  }

  @Override
  public Step inLanes(Lanes lanes) {
    Buffer[] inputs = new Buffer[formula.inputs];
    for (int i = 0; i < inputs.length; i++) {
      int[] front = new int[1 + y.rank() - values[i].rank()];
      Arrays.fill(front, 1);
      front[0] = lanes.share(values[i]) ? 1 : lanes.count();
      inputs[i] = lanes.stacked(values[i]).reshaped(Dimensions.appending(front, values[i].shape()));
    }
    return plan(
        lanes.call(), kernels, formula, lanes.stacked(y), inputs, i -> lanes.share(values[i]));
  }

  @Override
  public void run() {
    if (blockRows * blockColumns == y.size()) {
      block(0, rows, n);
      return;
    }
    for (int plane = 0, at = 0, checked = 0; at < y.size(); plane++) {
      for (int row = 0; row < rows; row += blockRows) {
        for (int column = 0, width; column < n; column += width) {
          if (at - checked >= LONG_BLOCK) {
            context.checkCancelled();
            checked = at;
          }
          int height = Math.min(blockRows, rows - row);
          width = Math.min(blockColumns, n - column);
          for (int i = 0; i < formula.inputs; i++) {
            starts[i] =
                Dimensions.offset(plane, planes, planeStrides[i])
                    + row * rowStrides[i]
                    + column * steps[i];
          }
          block(at, height, width);
          at += height * width;
        }
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void block(int at, int height, int width) {
    int result = formula.inputs;
    for (Formula.Line line : formula.lines) {
      int a = line.a();
      int b = line.b();
      starts[result] = values[result] == y ? at : 0;
      kernels.mapRows(
          line.op(),
          line.p(),
          line.q(),
          steps[a] == 0 ? Repeats.FIRST : steps[b] == 0 ? Repeats.SECOND : Repeats.NEITHER,
          height,
          width,
          values[a].array(),
          starts[a],
          rowStrides[a],
          values[b].array(),
          starts[b],
          rowStrides[b],
          values[result].array(),
          starts[result],
          rowStrides[result]);
      result++;
    }
  }
}
