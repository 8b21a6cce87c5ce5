package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/** Concat: tensors laid side by side along an axis. */
public final class Concat {
  private final Buffer[] parts;
  private final int[] shape;
  private final StridedCopy[] copies;
  private final int[] offsets;

  /** Plans the join of one or more tensors that differ only along the axis. */
  public Concat(Buffer[] parts, long givenAxis) {
    this.parts = parts;
    int axis = Shapes.axis(givenAxis, parts[0].rank());
    int[] others = Dimensions.without(parts[0].shape(), axis);
    long length = 0;
    for (int i = 0; i < parts.length; i++) {
      if (parts[i].rank() != parts[0].rank()
          || !Arrays.equals(Dimensions.without(parts[i].shape(), axis), others)) {
        throw new InvalidDataException(
            "tensor %s is %s, expected the shape of %s but for axis %s"
                .formatted(i, parts[i], parts[0], axis));
      }
      length += parts[i].dim(axis);
    }
    shape = Dimensions.inserting(others, axis, Shapes.dimension(length));
    int[] strides = Shapes.strides(shape);
    copies = new StridedCopy[parts.length];
    offsets = new int[parts.length];
    for (int i = 0, offset = 0; i < parts.length; i++) {
      copies[i] = StridedCopy.unpacking(parts[i].shape(), strides);
      offsets[i] = offset;
      offset += parts[i].dim(axis) * strides[axis];
    }
  }

  public static Operator create(NodeDefinition node) {
    long axis = node.attributes().getLong("axis");
    return call -> {
      call.useBackEndToMove();
      Buffer[] parts = InputChecks.variadic(call);
      Concat concat = new Concat(parts, axis);
      for (Buffer part : parts) {
        if (part.size() == Shapes.size(concat.shape)) {
          call.view(0, part, concat.shape);
          return Step.NONE;
        }
      }
      boolean appends = Shapes.size(concat.shape, 0, Shapes.axis(axis, parts[0].rank())) == 1;
      Buffer extended = appends ? call.inPlace(0, 0, concat.shape) : null;
      if (extended != null) {
        return () -> concat.write(1, extended);
      }
      Buffer output = call.output(0, parts[0].type(), concat.shape);
      Step[] copies = new Step[parts.length];
      for (int i = 0; i < parts.length; i++) {
        copies[i] = concat.copies[i].step(parts[i], 0, output, concat.offsets[i]);
      }
      return Step.inOrder(copies);
    };
  }

  /** Returns the shape of the result. */
  public int[] shape() {
    return shape;
  }

  /** Copies the parts into a buffer of the result's shape. */
  public void writeTo(Buffer output) {
    write(0, output);
  }

  private void write(int firstPart, Buffer output) {
    Object target = output.array();
    for (int i = firstPart; i < parts.length; i++) {
      copies[i].run(parts[i].array(), 0, target, offsets[i]);
    }
  }
}
