package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;

/** Operators that leave the elements where they are. */
public final class Views {
  private Views() {}

  public static Step identity(Call call) {
    if (!call.isSequence(0)) {
      return view(call, call.describe(0).shape());
    }
    Buffer input = call.tensorOrSequence(0);
    Buffer output = call.lateOutput(0);
    return () -> output.assign(input);
  }

  public static Operator reshape(NodeDefinition node) {
    boolean allowZero = node.attributes().getFlag("allowzero");
    return call ->
        view(call, reshaped(call.describe(0), InputChecks.list(call, 1, "shape"), allowZero));
  }

  public static Operator flatten(NodeDefinition node) {
    long axis = node.attributes().getLong("axis");
    return call -> {
      int[] shape = call.describe(0).shape();
      int split = axis == shape.length ? shape.length : Shapes.axis(axis, shape.length);
      return view(call, Shapes.size(shape, 0, split), Shapes.size(shape, split, shape.length));
    };
  }

  public static Operator squeeze(NodeDefinition node) {
    long[] attribute = node.attributes().getLongs("axes");
    return call -> {
      Buffer input = call.describe(0);
      long[] axes = call.has(1) ? InputChecks.list(call, 1, "axes") : attribute;
      boolean[] dropped = new boolean[input.rank()];
      for (int axis = 0; axes.length == 0 && axis < input.rank(); axis++) {
        dropped[axis] = input.dim(axis) == 1;
      }
      for (long given : axes) {
        int axis = Shapes.axis(given, input.rank());
        if (input.dim(axis) != 1) {
          throw new InvalidDataException(
              "axis " + given + " of " + input + " has size " + input.dim(axis) + ", expected 1");
        }
        dropped[axis] = true;
      }
      return view(call, Dimensions.reduced(input.shape(), dropped, /* keepDims= */ false));
    };
  }

  public static Operator unsqueeze(NodeDefinition node) {
    long[] attribute = node.attributes().getLongs("axes");
    return call -> {
      Buffer input = call.describe(0);
      long[] axes = call.has(1) ? InputChecks.list(call, 1, "axes") : attribute;
      int[] shape = new int[input.rank() + axes.length];
      for (int axis : InputChecks.axes(axes, shape.length)) {
        shape[axis] = 1;
      }
      int next = 0;
      for (int axis = 0; axis < shape.length; axis++) {
        if (shape[axis] == 0) {
          shape[axis] = input.dim(next++);
        }
      }
      return view(call, shape);
    };
  }

  /** Makes the first output a view of the first input. */
  static Step view(Call call, int... shape) {
    call.view(0, call.describe(0), shape);
    return Step.NONE;
  }

  private static int[] reshaped(Buffer input, long[] target, boolean allowZero) {
    int[] shape = new int[target.length];
    int inferred = -1;
    for (int axis = 0; axis < shape.length; axis++) {
      if (target[axis] == -1 && inferred < 0) {
        inferred = axis;
        shape[axis] = 1;
      } else if (target[axis] < 0) {
        throw cannotReshape(input, target, "only one dimension may be negative, and it must be -1");
      } else if (target[axis] != 0 || allowZero) {
        shape[axis] = Shapes.dimension(target[axis]);
      } else if (axis < input.rank()) {
        shape[axis] = input.dim(axis);
      } else {
        throw cannotReshape(input, target, "there is no dimension " + axis + " for 0 to copy");
      }
    }
    if (inferred >= 0) {
      int known = Shapes.size(shape);
      shape[inferred] =
          known == 0 ? inferredIfEmpty(input, target, shape, allowZero) : input.size() / known;
    }
    if (Shapes.size(shape) != input.size()) {
      throw cannotReshape(input, target, "expected a shape of " + input.size() + " elements");
    }
    return shape;
  }

  /**
   * Infers the size of the -1 axis for an input with no elements. Axes that a 0 copies from the
   * input are left out of the division, so the target [0,0,-1] works for a sequence of no steps
   * too.
   */
  private static int inferredIfEmpty(Buffer input, long[] target, int[] shape, boolean allowZero) {
    int[] from = input.shape().clone();
    int[] to = shape.clone();
    for (int axis = 0; axis < target.length && !allowZero; axis++) {
      if (target[axis] == 0) {
        from[axis] = 1;
        to[axis] = 1;
      }
    }
    int known = Shapes.size(to);
    if (known == 0 || Shapes.size(from) % known != 0) {
      throw cannotReshape(input, target, "-1 could stand for any size");
    }
    return Shapes.size(from) / known;
  }

  private static InvalidDataException cannotReshape(Buffer input, long[] target, String reason) {
    return new InvalidDataException(
        "cannot reshape " + input + " to " + InputChecks.format(target) + ": " + reason);
  }
}
