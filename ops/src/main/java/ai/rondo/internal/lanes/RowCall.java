package ai.rondo.internal.lanes;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.ForwardingCall;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RowAxes;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Shows an operator all lanes as one batch, along its {@link RowAxes}. A product by constant
 * weights thus becomes one product with more rows, which reads the weights once.
 */
final class RowCall extends ForwardingCall {
  private final RowAxes axes;
  private final int lanes;
  private final Map<Integer, Buffer> inputs = new HashMap<>();
  private final List<Step> before = new ArrayList<>();
  private final List<Step> after = new ArrayList<>();

  RowCall(Call call, RowAxes axes, int lanes) {
    super(call);
    this.axes = axes;
    this.lanes = lanes;
  }

  Step prepare(Operator operator) {
    Step step = operator.prepare(this);
    return Step.inOrder(Step.inOrder(before), step, Step.inOrder(after));
  }

  @Override
  public int lanes() {
    return lanes;
  }

  @Override
  public Buffer describe(int input) {
    Buffer given = call.describe(input);
    int axis = axes.ofInput(input);
    return axis == RowAxes.NONE ? given : given.reshaped(joined(shapeInLane(input), axis));
  }

  @Override
  public Buffer input(int input) {
    Buffer given = call.input(input);
    int axis = axes.ofInput(input);
    if (axis == RowAxes.NONE) {
      return given;
    }
    int[] shape = shapeInLane(input);
    if (!call.isFixed(input) && Shapes.size(shape, 0, axis) == 1) {
      return given.reshaped(joined(shape, axis));
    }
    Buffer rows = inputs.get(input);
    if (rows == null) {
      // A fixed input that has rows, such as a first state, is repeated once and kept.
      rows =
          isFixed(input)
              ? call.retained(given.type(), joined(shape, axis))
              : call.scratch(given.type(), joined(shape, axis));
      int[] strides = strides(shape, axis, call.isFixed(input) ? 0 : Shapes.size(shape));
      Step copy = StridedCopy.packing(box(shape, axis), strides).step(given, 0, rows, 0);
      if (isFixed(input)) {
        copy.run();
      } else {
        before.add(copy);
      }
      inputs.put(input, rows);
    }
    return rows;
  }

  @Override
  public Buffer output(int output, ElementType type, int... joined) {
    int axis = axes.outputs()[output];
    int[] shape = Dimensions.with(joined, axis, joined[axis] / lanes);
    Buffer stacked = call.output(output, type, Dimensions.inserting(shape, 0, lanes));
    if (Shapes.size(shape, 0, axis) == 1) {
      return stacked.reshaped(joined);
    }
    Buffer rows = call.scratch(type, joined);
    after.add(
        StridedCopy.unpacking(box(shape, axis), strides(shape, axis, Shapes.size(shape)))
            .step(rows, 0, stacked, 0));
    return rows;
  }

  @Override
  public void view(int output, Buffer input, int... shape) {
    throw new IllegalStateException("an operator with row axes makes no views");
  }

  private int[] shapeInLane(int input) {
    int[] shape = call.describe(input).shape();
    return call.isFixed(input) ? shape : Dimensions.without(shape, 0);
  }

  private int[] joined(int[] shape, int axis) {
    return Dimensions.with(shape, axis, Shapes.dimension((long) lanes * shape[axis]));
  }

  /** Returns a joined tensor as [what lies before the rows, lanes, the rest]. */
  private int[] box(int[] shape, int axis) {
    return new int[] {Shapes.size(shape, 0, axis), lanes, Shapes.size(shape, axis, shape.length)};
  }

  /** Returns the strides of that box in a tensor whose lanes come first. */
  private static int[] strides(int[] shape, int axis, int lane) {
    return new int[] {Shapes.size(shape, axis, shape.length), lane, 1};
  }
}
