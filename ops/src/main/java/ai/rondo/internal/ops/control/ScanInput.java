package ai.rondo.internal.ops.control;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;

/** One scan input: a tensor read a slice at a time along an axis. */
final class ScanInput {
  private final Buffer source;
  private final Buffer slice;
  private final int[] shape;
  private final int length;
  private final int stride;
  private final StridedCopy copy;

  /** Plans the reading of a tensor into a spare buffer. */
  ScanInput(Buffer source, long givenAxis, Buffer slice) {
    this.source = source;
    this.slice = slice;
    int axis = Shapes.axis(givenAxis, source.rank());
    int[] strides = Shapes.strides(source.shape());
    shape = Dimensions.without(source.shape(), axis);
    length = source.dim(axis);
    stride = strides[axis];
    copy = StridedCopy.packing(shape, Dimensions.without(strides, axis));
    slice.resize(source.type(), shape);
  }

  Buffer read(int index) {
    slice.resize(source.type(), shape);
    copy.run(source.array(), index * stride, slice.array(), 0);
    return slice;
  }

  /** Returns a slice of zeros. */
  Buffer blank() {
    slice.resize(source.type(), shape);
    slice.clear();
    return slice;
  }

  /** Returns the length that all the inputs share. */
  static int commonLength(ScanInput[] inputs, String meaning) {
    for (ScanInput input : inputs) {
      if (input.length != inputs[0].length) {
        throw new InvalidDataException(
            "the input %s has %s %s, expected %s as in %s"
                .formatted(
                    input.source, input.length, meaning, inputs[0].length, inputs[0].source));
      }
    }
    return inputs[0].length;
  }
}
