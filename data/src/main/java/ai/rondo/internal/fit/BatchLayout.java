package ai.rondo.internal.fit;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.FreeAxes;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.table.Tensors;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where a model's inputs and its trained output have their batch axis. */
public final class BatchLayout {
  /** The name by which the caller gives the target's axis. */
  public static final String TARGET = "target";

  private final List<ValueInfo> inputs;
  private final ValueInfo output;
  private final Map<String, Integer> given;

  /**
   * Reads a model's signature.
   *
   * @param given the axes that the caller has named, by input name or as {@link #TARGET}
   */
  public BatchLayout(List<ValueInfo> inputs, ValueInfo output, Map<String, Integer> given) {
    this.inputs = inputs;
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
   * Returns a batch axis: the one given; or named like N or batch; or declared 1 where the data has
   * more; or with the only symbol of some input or output; or the first that is open.
   *
   * @param data the shape of all samples together, or no dimensions if there is no such array
   */
  int axis(ValueInfo value, int... data) {
    List<Dimension> declared = Inputs.declaredAxes(value);
    Integer named = given.get(value.equals(output) ? TARGET : value.name());
    int rank = data.length > 0 ? data.length : Math.max(declared.size(), 1);
    if (named != null) {
      if (named >= rank) {
        throw new InvalidDataException(
            "the batch axis of \""
                + value.name()
                + "\" is "
                + named
                + ", expected less than its rank, "
                + rank);
      }
      return named;
    }
    List<IntPredicate> clues =
        List.of(
            axis -> FreeAxes.namesBatch(declared.get(axis)),
            axis ->
                data.length > 0
                    && declared.get(axis).isFixed()
                    && declared.get(axis).size() != data[axis],
            axis -> isOnlySymbol(declared.get(axis).symbol()),
            axis -> !declared.get(axis).isFixed(),
            axis -> declared.get(axis).size() == 1);
    return clues.stream()
        .flatMapToInt(clue -> IntStream.range(0, Math.min(rank, declared.size())).filter(clue))
        .findFirst()
        .orElse(0);
  }

  private boolean isOnlySymbol(String symbol) {
    return !symbol.isEmpty()
        && Stream.concat(inputs.stream(), Stream.of(output))
            .map(
                value ->
                    Inputs.declaredAxes(value).stream()
                        .filter(size -> !size.isFixed())
                        .map(Dimension::symbol)
                        .toList())
            .anyMatch(List.of(symbol)::equals);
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
        .filter(input -> !names.contains(input.name()))
        .forEach(input -> notes.accept("input " + input + " is not given, and is taken as zeros"));
  }

  /** Adds zeros for the inputs that are not given, such as initial states. */
  Map<String, Tensor> completed(Map<String, Tensor> some, int batch) {
    Map<String, Tensor> all = new HashMap<>(some);
    inputs.forEach(input -> all.computeIfAbsent(input.name(), name -> zeros(input, batch)));
    return all;
  }

  private Tensor zeros(ValueInfo input, int batch) {
    List<Dimension> declared = Inputs.declaredAxes(input);
    if (input.type() instanceof ValueType.OfTensor tensor
        && tensor.elementType().isFloatingPoint()
        && !declared.isEmpty()
        && declared.stream().filter(size -> !size.isFixed()).count() <= 1) {
      return Tensor.zeros(
          tensor.elementType(),
          declared.stream()
              .mapToInt(size -> size.isFixed() ? Shapes.dimension(size.size()) : batch)
              .toArray());
    }
    throw new InvalidDataException(
        "input " + input + " is not given, and is no state that could start as zeros");
  }
}
