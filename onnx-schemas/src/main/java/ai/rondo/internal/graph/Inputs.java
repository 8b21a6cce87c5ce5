package ai.rondo.internal.graph;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks up the inputs of a model. */
public final class Inputs {
  private Inputs() {}

  /** Returns the inputs of a graph that have no initializer, and so must be fed. */
  public static List<ValueInfo> required(Graph graph) {
    List<ValueInfo> required = new ArrayList<>();
    for (ValueInfo input : graph.inputs()) {
      if (!graph.initializers().containsKey(input.name())) {
        required.add(input);
      }
    }
    return required;
  }

  /** Returns the declared dimensions of a tensor, or null if not even its rank is declared. */
  public static @Nullable List<Dimension> declaredShape(ValueInfo value) {
    return value.type() instanceof ValueType.OfTensor tensor ? tensor.shape() : null;
  }

  /** Returns the declared dimensions of a tensor; none if it declares no shape. */
  public static List<Dimension> declaredAxes(ValueInfo value) {
    List<Dimension> shape = declaredShape(value);
    return shape == null ? List.of() : shape;
  }

  /** Returns whether a value's declaration leaves its rank or any of its sizes open. */
  public static boolean isOpen(ValueInfo value) {
    List<Dimension> shape = declaredShape(value);
    return shape == null || !shape.stream().allMatch(Dimension::isFixed);
  }

  /** Returns the declaration of a tensor with other dimensions, or of anything else unchanged. */
  public static ValueInfo withShape(ValueInfo value, List<Dimension> shape) {
    return value.type() instanceof ValueType.OfTensor tensor
        ? new ValueInfo(
            value.name(), new ValueType.OfTensor(tensor.elementType(), shape), value.extras())
        : value;
  }

  /** Returns the input that a user named, or throws with the choices. */
  public static ValueInfo named(List<ValueInfo> inputs, String name) {
    for (ValueInfo input : inputs) {
      if (input.name().equals(name)) {
        return input;
      }
    }
    throw new InvalidDataException(
        "the model has no input \"" + name + "\"; its inputs are " + inputs);
  }
}
