package ai.rondo.internal.ops.shape;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;

/** Operators that generate their elements, such as Range. */
public final class Generators {
  private Generators() {}

  public static Operator shape(NodeDefinition node) {
    long start = node.attributes().getLong("start", 0);
    long end = node.attributes().getLong("end", Long.MAX_VALUE);
    return call -> {
      call.readsShapesOnly();
      int[] shape = call.input(0).shape();
      int first = (int) Slice.clamp(start, shape.length, 0, shape.length);
      int count = Math.max((int) Slice.clamp(end, shape.length, 0, shape.length) - first, 0);
      Buffer output = call.output(0, ElementType.INT64, count);
      return () -> {
        for (int i = 0; i < count; i++) {
          output.longs()[i] = shape[first + i];
        }
      };
    };
  }

  public static Step size(Call call) {
    call.readsShapesOnly();
    int size = call.input(0).size();
    Buffer output = call.output(0, ElementType.INT64);
    return () -> output.longs()[0] = size;
  }

  public static Operator constantOfShape(NodeDefinition node) {
    Tensor value =
        node.attributes().has("value")
            ? node.attributes().getTensor("value")
            : Tensor.zeros(ElementType.FLOAT);
    if (value.size() != 1) {
      throw new InvalidModelException("value is " + value + ", expected one element");
    }
    Object element = DenseTensor.from(value).array();
    return call -> {
      Buffer output = call.output(0, value.type(), InputChecks.shape(call, 0));
      return () -> Runs.fill(element, 0, output.array(), 0, output.size());
    };
  }

  public static Operator range(NodeDefinition node) {
    // Every element is computed in double, which is at least what stash_type can ask for.
    node.attributes().acceptWithoutEffect("stash_type");
    return Generators::prepareRange;
  }

  private static Step prepareRange(Call call) {
    double start = InputChecks.real(call, 0, "start");
    double limit = InputChecks.real(call, 1, "limit");
    double delta = InputChecks.real(call, 2, "delta");
    if (delta == 0) {
      throw new InvalidDataException("delta is 0, expected any other step");
    }
    ElementType type = call.input(0).type();
    if (!type.isFloatingPoint()) {
      return integerRange(call, type);
    }
    double count = Math.ceil((limit - start) / delta);
    if (Double.isNaN(count)) {
      throw new InvalidDataException(
          "the range from " + start + " to " + limit + " by " + delta + " has no length");
    }
    Buffer output = call.output(0, type, Shapes.dimension((long) Math.max(count, 0)));
    return () -> {
      for (int i = 0; i < output.size(); i++) {
        output.set(i, start + i * delta);
      }
    };
  }

  private static Step integerRange(Call call, ElementType type) {
    long start = call.longsOf(0)[0];
    long delta = call.longsOf(2)[0];
    Buffer output =
        call.output(0, type, Shapes.dimension(Slice.count(start, call.longsOf(1)[0], delta)));
    return () -> {
      long[] values = output.longs();
      for (int i = 0; i < output.size(); i++) {
        values[i] = start + i * delta;
      }
    };
  }

  public static Operator oneHot(NodeDefinition node) {
    long givenAxis = node.attributes().getLong("axis");
    boolean countsFromEnd = node.version() >= 11;
    return call -> {
      Buffer indices = call.input(0);
      int depth = Shapes.dimension(InputChecks.integer(call, 1, "depth"));
      Buffer values = InputChecks.shaped("values", call.input(2), 2);
      int axis = Shapes.axis(givenAxis, indices.rank() + 1);
      int inner = Shapes.size(indices.shape(), axis, indices.rank());
      Buffer output =
          call.output(0, values.type(), Dimensions.inserting(indices.shape(), axis, depth));
      Pace pace = new Pace(call);
      return () -> {
        Runs.fill(values.array(), 0, output.array(), 0, output.size());
        for (int i = 0; i < indices.size(); i++) {
          pace.advance(1);
          long index = (long) indices.get(i);
          index += index < 0 && countsFromEnd ? depth : 0;
          if (index >= 0 && index < depth) {
            int hot = (i / inner * depth + (int) index) * inner + i % inner;
            Runs.copy(values.array(), 1, output.array(), hot, 1);
          }
        }
      };
    };
  }

  public static Operator eyeLike(NodeDefinition node) {
    ElementType named = node.attributes().has("dtype") ? node.outputType("dtype") : null;
    long diagonal = node.attributes().getLong("k");
    return call -> {
      call.readsShapesOnly();
      Buffer like = call.input(0);
      like.check("input", like.rank() == 2, "rank 2");
      int columns = like.dim(1);
      Buffer output = call.output(0, named == null ? like.type() : named, like.shape());
      return () -> {
        output.clear();
        for (int row = 0; row < output.dim(0) && columns > 0; row++) {
          if (diagonal >= -row && diagonal < columns - row) {
            output.set(row * columns + row + (int) diagonal, 1);
          }
        }
      };
    };
  }

  public static Step nonZero(Call call) {
    Buffer input = call.input(0);
    Buffer output = call.lateOutput(0);
    int[] strides = Shapes.strides(input.shape());
    Pace pace = new Pace(call);
    return () -> {
      int count = countNonZero(input);
      boolean sameShape =
          output.rank() == 2 && output.dim(0) == strides.length && output.dim(1) == count;
      output.resize(
          ElementType.INT64, sameShape ? output.shape() : new int[] {strides.length, count});
      if (output.size() > 0) {
        // The last row starts with flat indices, and each axis before it takes its share.
        int last = output.size() - count;
        listNonZero(input, output.longs(), last, count);
        for (int axis = 0; axis < strides.length - 1; axis++) {
          divide(output.longs(), last, strides[axis], axis * count, count);
          pace.advance(count);
        }
      }
    };
  }

  private static int countNonZero(Buffer input) {
    int count = 0;
    for (int i = 0; i < input.size(); i++) {
      count += isNonZero(input, i) ? 1 : 0;
    }
    return count;
  }

  /** Writes every index, and overwrites those of zeros, so that the loop needs no branch. */
  private static void listNonZero(Buffer input, long[] indices, int at, int count) {
    for (int i = 0, found = 0; found < count; i++) {
      indices[at + found] = i;
      found += isNonZero(input, i) ? 1 : 0;
    }
  }

  /** Replaces a run of numbers by their remainders, and writes their quotients to another. */
  private static void divide(long[] numbers, int at, int divisor, int quotientsAt, int count) {
    for (int i = 0; i < count; i++) {
      int number = (int) numbers[at + i];
      numbers[quotientsAt + i] = number / divisor;
      numbers[at + i] = number % divisor;
    }
  }

  private static boolean isNonZero(Buffer input, int index) {
    return input.array() instanceof String[] strings
        ? !strings[index].isEmpty()
        : input.get(index) != 0;
  }
}
