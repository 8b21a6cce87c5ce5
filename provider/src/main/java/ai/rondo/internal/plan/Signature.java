package ai.rondo.internal.plan;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A program's inputs and outputs, and the checks on what callers feed.
 *
 * @param inputs what the program reads
 * @param accepted what may be fed: those, and inputs that the wanted outputs don't need
 * @param outputs what the program gives
 */
public record Signature(List<ValueInfo> inputs, List<ValueInfo> accepted, List<ValueInfo> outputs) {
  /** Returns the fed values in the order of the inputs. */
  Value[] arrange(Map<String, ? extends Value> fed) {
    Value[] values = new Value[inputs.size()];
    int given = values.length;
    for (int i = 0; i < values.length; i++) {
      Value value = fed.get(inputs.get(i).name());
      if (value == null && inputs.get(i).isOptional()) {
        value = Absent.VALUE;
        given--;
      } else if (value == null) {
        rejectUnknown(fed.keySet());
        throw new InvalidDataException(
            "input \"" + inputs.get(i).name() + "\" is missing; expected " + inputs.get(i).type());
      }
      values[i] = value;
    }
    if (fed.size() != given) {
      rejectUnknown(fed.keySet());
    }
    return values;
  }

  private void rejectUnknown(Set<String> fed) {
    List<String> known = Graphs.names(accepted);
    for (String name : fed) {
      if (!known.contains(name)) {
        throw new InvalidDataException(
            "the model has no input \"" + name + "\"; its inputs are " + known);
      }
    }
  }

  /** Holds a value against the type, rank and fixed dimensions that an input declares. */
  public static void check(ValueInfo input, Value value) {
    if (!Absent.is(value) && !fits(value, input.type())) {
      String found = value instanceof Tensor ? value.toString() : "a sequence of " + value.type();
      throw new InvalidDataException(
          "input \"" + input.name() + "\" is " + found + ", expected " + input.type());
    }
  }

  private static boolean fits(Value value, ValueType type) {
    if (type instanceof ValueType.OfSequence sequence) {
      return value instanceof TensorSequence && value.type() == sequence.element().elementType();
    }
    if (type instanceof ValueType.OfTensor declared) {
      return value instanceof DenseTensor tensor
          && tensor.type() == declared.elementType()
          && fits(tensor, declared.shape());
    }
    return true;
  }

  /** Symbols bind nothing and a scalar takes any one element, since real files are that loose. */
  private static boolean fits(DenseTensor tensor, @Nullable List<Dimension> declared) {
    if (declared == null || (declared.isEmpty() && tensor.size() == 1)) {
      return true;
    }
    int[] shape = tensor.dims();
    boolean fits = shape.length == declared.size();
    for (int axis = 0; fits && axis < shape.length; axis++) {
      fits = !declared.get(axis).isFixed() || declared.get(axis).size() == shape[axis];
    }
    return fits;
  }
}
