package ai.rondo.internal.operator;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.Optional;

/** Checks on the small tensors and lists that control an operator, such as axes and shapes. */
public final class InputChecks {
  private InputChecks() {}

  /** Returns the buffer, which must hold exactly one element. */
  public static Buffer scalar(String name, Buffer buffer) {
    if (buffer.isSequence() || buffer.size() != 1) {
      throw new InvalidDataException(name + " is " + buffer + ", expected one element");
    }
    return buffer;
  }

  /** Returns an input of one element that decides shapes; see {@link Call#valueOf}. */
  public static long integer(Call call, int input, String name) {
    scalar(name, call.describe(input));
    return call.longsOf(input)[0];
  }

  /** Returns an input of one element that decides shapes; see {@link Call#valueOf}. */
  public static double real(Call call, int input, String name) {
    scalar(name, call.describe(input));
    return call.valueOf(input).toDoubleArray()[0];
  }

  /** Resolves an index that may count from the end of an axis of this size. */
  public static int index(long index, int size) {
    if (index < -size || index >= size) {
      throw outOfRange(index, size);
    }
    return (int) (index < 0 ? index + size : index);
  }

  /** Returns one row's sequence length, which must lie between 0 and the number of steps. */
  public static int sequenceLength(Buffer lengths, int row, int steps) {
    long length = lengths.longs()[row];
    if (length < 0 || length > steps) {
      throw new InvalidDataException(
          "sequence_lens[" + row + "] is " + length + ", expected 0 to " + steps);
    }
    return (int) length;
  }

  /** Returns the inputs of a variadic operator: at least one, and none left out. */
  public static Buffer[] variadic(Call call) {
    Buffer[] inputs = new Buffer[Math.max(call.inputCount(), 1)];
    for (int i = 0; i < inputs.length; i++) {
      if (!call.has(i)) {
        throw new InvalidModelException("input " + i + " is omitted, expected a tensor");
      }
      inputs[i] = call.input(i);
    }
    return inputs;
  }

  /** Returns the buffer, which must have this shape. */
  public static Buffer shaped(String name, Buffer buffer, int... shape) {
    if (!Arrays.equals(buffer.shape(), shape)) {
      throw new InvalidDataException(name + " is " + buffer + ", expected " + Shapes.format(shape));
    }
    return buffer;
  }

  /** Returns the elements of an input that is a list, such as a shape or axes. */
  public static long[] list(Call call, int input, String name) {
    checkList(call.describe(input), name);
    return call.longsOf(input);
  }

  public static Buffer checkList(Buffer buffer, String name) {
    return buffer.check(name, buffer.rank() <= 1, "a list of rank 1");
  }

  /** Returns the shape that an input spells out. */
  public static int[] shape(Call call, int input) {
    return dimensions(list(call, input, "shape"));
  }

  /** Narrows numbers to a shape. */
  public static int[] dimensions(long[] values) {
    int[] shape = new int[values.length];
    for (int i = 0; i < shape.length; i++) {
      shape[i] = Shapes.dimension(values[i]);
    }
    return shape;
  }

  /** Resolves axes that may count from the end, none of which may occur twice. */
  public static int[] axes(long[] axes, int rank) {
    int[] resolved = new int[axes.length];
    boolean[] seen = new boolean[rank];
    for (int i = 0; i < axes.length; i++) {
      resolved[i] = Shapes.axis(axes[i], rank);
      if (seen[resolved[i]]) {
        throw new InvalidDataException("axis " + resolved[i] + " occurs twice in " + format(axes));
      }
      seen[resolved[i]] = true;
    }
    return resolved;
  }

  /** Returns the element type that an attribute names by its ONNX number. */
  public static ElementType elementType(String attribute, long code) {
    Optional<ElementType> type = ElementType.fromOnnxCode(code);
    if (type.isEmpty()) {
      throw new UnsupportedModelException(
          "%s is the unsupported element type %s, expected one of %s"
              .formatted(attribute, code, Arrays.toString(ElementType.values())));
    }
    return type.get();
  }

  public static String format(long[] values) {
    return Arrays.toString(values).replace(" ", "");
  }

  private static InvalidDataException outOfRange(long index, int size) {
    String range = size == 0 ? "none, as there is nothing to index" : -size + " to " + (size - 1);
    return new InvalidDataException("index " + index + " is out of range, expected " + range);
  }
}
