package ai.rondo.internal.fit;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Tensors;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;

/** The ports that a data set fills: a model's inputs and one trained value. */
public final class BatchLayout {
  /** The name by which the caller gives the target's axis. */
  public static final String TARGET = "target";

  private final Ports ports;
  private final List<ValueInfo> inputs;
  private final ValueInfo output;
  private final Map<String, Integer> given;

  /**
   * Reads a model's signature.
   *
   * @param given the axes that the caller has named, by input name or as {@link #TARGET}
   */
  public BatchLayout(Ports ports, ValueInfo output, Map<String, Integer> given) {
    this.ports = ports;
    this.inputs = ports.inputs();
    this.output = output;
    this.given = given;
    given.keySet().stream().filter(name -> !name.equals(TARGET)).forEach(this::input);
  }

  List<ValueInfo> inputs() {
    return inputs;
  }

  ValueInfo output() {
    return output;
  }

  /** Returns the declaration of an input that must be fed. */
  ValueInfo input(String name) {
    return Inputs.named(inputs, name);
  }

  /** Returns an array in the element type of the input that it is for. */
  Tensor converted(String name, Tensor array) {
    if (!(input(name).type() instanceof ValueType.OfTensor declared)) {
      throw new InvalidDataException(
          "input " + input(name) + " is no tensor, so it cannot be cut into batches");
    }
    return Tensors.convert(array, declared.elementType());
  }

  /**
   * Returns the axis of samples: the one that the caller has named, or else the port's.
   *
   * @param data the shape of all samples together, or no dimensions if there is no such array
   */
  int axis(ValueInfo value, int... data) {
    List<Dimension> declared = Inputs.declaredAxes(value);
    Integer named = given.get(value.equals(output) ? TARGET : value.name());
    int rank = data.length > 0 ? data.length : Math.max(declared.size(), 1);
    if (named != null && named >= rank) {
      throw new InvalidDataException(
          "the batch axis of \""
              + value.name()
              + "\" is "
              + named
              + ", expected less than its rank, "
              + rank);
    }
    return named != null ? named : ports.of(value).sampleAxis(data);
  }

  /** Returns where a value has its samples and its steps, if it is to hold so many columns. */
  SequenceAxes sequenceAxes(ValueInfo value, int columns) {
    int batch = Math.min(axis(value), 2);
    return new SequenceAxes(batch, ports.of(value).stepAxis(batch, columns));
  }

  /** Returns the batch size that an input fixes, if it does. */
  OptionalInt fixedBatch(ValueInfo input, int... data) {
    List<Dimension> declared = Inputs.declaredAxes(input);
    int axis = axis(input, data);
    return axis < declared.size() && declared.get(axis).size() > 0
        ? OptionalInt.of(Shapes.dimension(declared.get(axis).size()))
        : OptionalInt.empty();
  }

  /** Tells of the inputs that are not among those given. */
  void noteZeros(Set<String> names, Consumer<String> notes) {
    inputs.stream()
        .filter(input -> !names.contains(input.name()) && ports.startsAsZeros(input))
        .forEach(input -> notes.accept("input " + input + " is not given, and is taken as zeros"));
  }

  /** Adds zeros for the inputs that are not given, such as initial states. */
  Map<String, Tensor> completed(Map<String, Tensor> some) {
    Map<String, Tensor> all = new HashMap<>(some);
    inputs.forEach(input -> all.computeIfAbsent(input.name(), name -> zeros(input, some)));
    return all;
  }

  private Tensor zeros(ValueInfo input, Map<String, Tensor> given) {
    List<Dimension> declared = Inputs.declaredAxes(input);
    if (input.type() instanceof ValueType.OfTensor tensor
        && tensor.elementType().isFloatingPoint()
        && !declared.isEmpty()
        && ports.startsAsZeros(input)
        && (declared.stream().filter(size -> !size.isFixed()).count() <= 1
            || ports.of(input).isState())) {
      return ports.firstValue(input, given);
    }
    throw new InvalidDataException(
        "input " + input + " is not given, and is no state that could start as zeros");
  }
}
