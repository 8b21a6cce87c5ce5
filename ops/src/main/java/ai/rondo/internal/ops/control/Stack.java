package ai.rondo.internal.ops.control;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.List;

/** One scan output: tensors of one shape, laid along a new axis of an output buffer. */
final class Stack {
  private static final int[] SCALAR = {};

  /** The position of the tensors among the body's outputs. */
  final int source;

  private final ValueInfo declared;
  private final long axis;
  private final Buffer output;
  private ElementType type = ElementType.FLOAT;
  private int[] itemShape = SCALAR;
  private int[] shape = SCALAR;
  private int length = -1;
  private int stride;
  private StridedCopy copy = StridedCopy.unpacking(SCALAR, SCALAR);

  /** Stacks the values of one of a body's outputs into a late output or a spare buffer. */
  Stack(Graph body, int source, long axis, Buffer output) {
    this.source = source;
    this.declared = body.outputs().get(source);
    this.axis = axis;
    this.output = output;
  }

  Buffer output() {
    return output;
  }

  /** Sizes the output for so many tensors like this one. */
  void open(Buffer sample, int count) {
    checkTensor(sample);
    open(sample.type(), sample.shape(), count);
  }

  /**
   * Sizes the output for tensors of the declared type, with 0 for each dimension that is not fixed.
   * The declaration is the only source of the shape when the body never runs.
   */
  void openAsDeclared(int count) {
    if (!(declared.type() instanceof ValueType.OfTensor tensor)) {
      throw new InvalidDataException(
          "there are no iterations, and the body does not declare the type of \"%s\""
              .formatted(declared.name()));
    }
    List<Dimension> dimensions = tensor.shape();
    int[] sizes = new int[dimensions == null ? 0 : dimensions.size()];
    for (int i = 0; dimensions != null && i < sizes.length; i++) {
      sizes[i] = Shapes.dimension(Math.max(dimensions.get(i).size(), 0));
    }
    open(tensor.elementType(), sizes, count);
  }

  /** Sizes the output for so many tensors like those before, and loses its contents. */
  void reopen(int count) {
    open(type, itemShape, count);
  }

  private void open(ElementType newType, int[] newItemShape, int count) {
    if (count != length || !Arrays.equals(newItemShape, itemShape)) {
      int position = Shapes.axis(axis, newItemShape.length + 1);
      int[] newShape = Dimensions.inserting(newItemShape, position, count);
      int[] strides = Shapes.strides(newShape);
      copy = StridedCopy.unpacking(newItemShape, Dimensions.without(strides, position));
      stride = strides[position];
      shape = newShape;
      itemShape = newItemShape;
      length = count;
    }
    type = newType;
    output.resize(type, shape);
  }

  /** Returns how many tensors the output has room for. */
  int length() {
    return length;
  }

  void put(int index, Buffer item) {
    checkTensor(item);
    if (item.type() != type || !Arrays.equals(item.shape(), itemShape)) {
      throw new InvalidDataException(
          "scan output \"%s\" is %s, expected %s%s as in the first iteration"
              .formatted(declared.name(), item, type, Shapes.format(itemShape)));
    }
    copy.run(item.array(), 0, output.array(), index * stride);
  }

  private void checkTensor(Buffer item) {
    if (item.isSequence()) {
      throw new InvalidDataException(
          "scan output \"" + declared.name() + "\" is a " + item + ", expected a tensor");
    }
  }
}
