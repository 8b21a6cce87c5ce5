package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Split: a tensor cut into parts along an axis. */
public final class Split {
  private Split() {}

  public static Operator create(NodeDefinition node) {
    Attributes attributes = node.attributes();
    long givenAxis = attributes.getLong("axis");
    long[] attribute = attributes.getLongs("split");
    int count = node.outputCount();
    boolean mayBeUneven = attributes.has("num_outputs");
    if (count == 0 || attributes.getLong("num_outputs", count) != count) {
      throw new InvalidModelException(
          "has " + count + " outputs, expected " + attributes.getLong("num_outputs", 1));
    }
    if (mayBeUneven && node.has(1)) {
      throw new InvalidModelException("has both split and num_outputs, expected one of them");
    }
    return call -> {
      call.useBackEndToMove();
      Buffer input = call.input(0);
      int axis = Shapes.axis(givenAxis, input.rank());
      long[] sizes = call.has(1) ? InputChecks.list(call, 1, "split") : attribute;
      if (sizes.length == 0) {
        sizes = equalSizes(input, axis, count, mayBeUneven);
      }
      if (sizes.length != count) {
        throw new InvalidDataException(
            "split is %s, expected a size for each of %s outputs"
                .formatted(InputChecks.format(sizes), count));
      }
      checkSizes(sizes, input, axis);
      return cut(call, axis, sizes);
    };
  }

  /** Checks that the sizes of the parts add up to the axis. */
  public static void checkSizes(long[] sizes, Buffer input, int axis) {
    long left = input.dim(axis);
    for (long size : sizes) {
      left = size < 0 || left < 0 ? -1 : left - size;
    }
    if (left != 0) {
      throw new InvalidDataException(
          "split is %s, expected sizes that add up to %s, axis %s of %s"
              .formatted(InputChecks.format(sizes), input.dim(axis), axis, input));
    }
  }

  private static long[] equalSizes(Buffer input, int axis, int count, boolean mayBeUneven) {
    long length = input.dim(axis);
    long size = (length + count - 1) / count;
    long last = length - size * (count - 1);
    if (mayBeUneven ? last < 0 : last != size) {
      throw new InvalidDataException(
          "axis " + axis + " of " + input + " does not split into " + count + " equal parts");
    }
    long[] sizes = new long[count];
    Arrays.fill(sizes, size);
    sizes[count - 1] = last;
    return sizes;
  }

  /** Declares the outputs as consecutive parts of input 0, of these sizes along the axis. */
  public static Step cut(Call call, int axis, long[] sizes) {
    Buffer input = call.input(0);
    int[] strides = Shapes.strides(input.shape());
    List<Step> copies = new ArrayList<>();
    for (int i = 0, offset = 0; i < sizes.length; i++) {
      int[] shape = Dimensions.with(input.shape(), axis, (int) sizes[i]);
      if (call.wants(i)) {
        copies.add(StridedCopy.packing(shape, strides).toOutput(call, i, shape, offset));
      }
      offset += shape[axis] * strides[axis];
    }
    return Step.inOrder(copies);
  }
}
