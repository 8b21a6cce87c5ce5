package ai.rondo.internal.ops.control;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.ops.shape.Concat;
import ai.rondo.internal.ops.shape.Split;
import ai.rondo.internal.tensor.AppendedList;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators on sequences. Sequences are immutable, so these allocate what they add to one. */
public final class Sequences {
  /** Roughly what a tensor costs beyond its elements: the object, its shape and its list entry. */
  private static final int TENSOR_OVERHEAD = 96;

  private Sequences() {}

  public static Operator empty(NodeDefinition node) {
    ElementType type =
        InputChecks.elementType(
            "dtype", node.attributes().getLong("dtype", ElementType.FLOAT.onnxCode()));
    TensorSequence empty = new TensorSequence(type, List.of());
    return call -> {
      Buffer output = call.lateOutput(0);
      return () -> output.assign(empty);
    };
  }

  public static Step construct(Call call) {
    Buffer[] inputs = InputChecks.variadic(call);
    Buffer output = call.lateOutput(0);
    RunContext context = call.context();
    return () -> {
      List<Tensor> tensors = new ArrayList<>(inputs.length);
      for (Buffer input : inputs) {
        tensors.add(copyOf(input, context));
      }
      output.assign(new TensorSequence(inputs[0].type(), tensors));
    };
  }

  public static Step length(Call call) {
    Buffer input = call.tensorOrSequence(0);
    Buffer output = call.output(0, ElementType.INT64);
    return () -> output.longs()[0] = input.sequence().tensors().size();
  }

  public static Step at(Call call) {
    Buffer input = call.tensorOrSequence(0);
    Buffer position = InputChecks.scalar("position", call.input(1));
    Buffer output = call.lateOutput(0);
    return () -> {
      List<Tensor> tensors = input.sequence().tensors();
      output.assign(tensors.get(InputChecks.index(position.longs()[0], tensors.size())));
    };
  }

  public static Step insert(Call call) {
    Buffer input = call.tensorOrSequence(0);
    Buffer tensor = call.input(1);
    Buffer position = call.has(2) ? InputChecks.scalar("position", call.input(2)) : null;
    Buffer output = call.lateOutput(0);
    RunContext context = call.context();
    return () -> {
      List<Tensor> tensors = input.sequence().tensors();
      if (tensor.type() != input.type()) {
        throw new InvalidDataException(
            "tensor is " + tensor + ", expected the element type of the " + input);
      }
      if (position == null || position.longs()[0] == tensors.size()) {
        tensors = AppendedList.of(tensors, copyOf(tensor, context));
      } else {
        tensors = new ArrayList<>(tensors);
        tensors.add(
            InputChecks.index(position.longs()[0], tensors.size()), copyOf(tensor, context));
      }
      output.assign(new TensorSequence(input.type(), tensors));
    };
  }

  public static Step erase(Call call) {
    Buffer input = call.tensorOrSequence(0);
    Buffer position = call.has(1) ? InputChecks.scalar("position", call.input(1)) : null;
    Buffer output = call.lateOutput(0);
    return () -> {
      List<Tensor> tensors = new ArrayList<>(input.sequence().tensors());
      tensors.remove(
          InputChecks.index(position == null ? -1 : position.longs()[0], tensors.size()));
      output.assign(new TensorSequence(input.type(), tensors));
    };
  }

  public static Operator concat(NodeDefinition node) {
    long axis = node.attributes().getLong("axis");
    boolean stack = node.attributes().getFlag("new_axis");
    return call -> {
      Buffer input = call.tensorOrSequence(0);
      Buffer output = call.lateOutput(0);
      Pace pace = new Pace(call);
      return () -> {
        Concat concat = new Concat(parts(input.sequence().tensors(), stack, axis, pace), axis);
        output.resize(input.type(), concat.shape());
        concat.writeTo(output);
      };
    };
  }

  private static Buffer[] parts(List<Tensor> tensors, boolean stack, long axis, Pace pace) {
    if (tensors.isEmpty()) {
      throw new InvalidDataException("the sequence is empty, expected at least one tensor");
    }
    Buffer[] parts = new Buffer[tensors.size()];
    for (int i = 0; i < parts.length; i++) {
      pace.advance(1);
      Tensor tensor = tensors.get(i);
      int[] shape = tensor.shape();
      parts[i] =
          Buffer.over(
              stack
                  ? tensor.reshape(
                      Dimensions.inserting(shape, Shapes.axis(axis, shape.length + 1), 1))
                  : tensor);
    }
    return parts;
  }

  public static Operator split(NodeDefinition node) {
    long givenAxis = node.attributes().getLong("axis");
    boolean keepAxis = node.attributes().getFlag("keepdims") || node.has(1);
    return call -> {
      Buffer input = call.input(0);
      Buffer split = call.optionalInput(1);
      int axis = Shapes.axis(givenAxis, input.rank());
      int[] strides = Shapes.strides(input.shape());
      Buffer output = call.lateOutput(0);
      RunContext context = call.context();
      Pace pace = new Pace(call);
      return () -> {
        List<Tensor> tensors = new ArrayList<>();
        int offset = 0;
        for (long size : sizes(input, axis, split, context)) {
          int[] box = Dimensions.with(input.shape(), axis, (int) size);
          Tensor part = Tensor.zeros(input.type(), keepAxis ? box : Dimensions.without(box, axis));
          StridedCopy.packing(box, strides)
              .run(input.array(), offset, DenseTensor.from(part).array(), 0);
          tensors.add(part);
          pace.advance(1L + part.size());
          offset += box[axis] * strides[axis];
        }
        output.assign(new TensorSequence(input.type(), tensors));
      };
    };
  }

  /** Returns the size of each part, having charged for the parts. */
  private static long[] sizes(Buffer input, int axis, @Nullable Buffer split, RunContext context) {
    if (split != null && split.rank() > 0) {
      charge(input, split.size(), context);
      long[] sizes =
          Arrays.copyOf(InputChecks.shaped("split", split, split.size()).longs(), split.size());
      Split.checkSizes(sizes, input, axis);
      return sizes;
    }
    long size = split == null ? 1 : split.longs()[0];
    if (size <= 0) {
      throw new InvalidDataException("split is " + size + ", expected 1 or more");
    }
    int length = input.dim(axis);
    int count = (int) (length / size + Long.signum(length % size));
    charge(input, count, context);
    long[] sizes = new long[count];
    Arrays.setAll(sizes, i -> Math.min(size, length - i * size));
    return sizes;
  }

  private static Tensor copyOf(Buffer buffer, RunContext context) {
    charge(buffer, 1, context);
    return buffer.toTensor();
  }

  private static void charge(Buffer elements, long tensors, RunContext context) {
    context.charge(
        (long) elements.size() * Storage.of(elements.type()).bytes() + tensors * TENSOR_OVERHEAD);
  }
}
