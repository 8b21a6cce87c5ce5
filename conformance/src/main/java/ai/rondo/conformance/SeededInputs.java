package ai.rondo.conformance;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.error.RunCancelledException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.cases.Draw;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Invents repeatable inputs for a model. Indices stay inside their tables, lengths inside their
 * sequences, and a sample rate is 16,000. Open batch axes get size 1, and the other open axes the
 * first of a few sizes that the model accepts. It is immutable: each {@code with} method returns a
 * copy.
 */
public final class SeededInputs {
  private static final List<Integer> SIZES = List.of(16, 64, 256, 1024, 1);

  private final long seed;
  private final Map<String, Integer> dimensions;
  private final Map<String, int[]> shapes;
  private final Map<String, Value> given;

  private SeededInputs(
      long seed,
      Map<String, Integer> dimensions,
      Map<String, int[]> shapes,
      Map<String, Value> given) {
    this.seed = seed;
    this.dimensions = dimensions;
    this.shapes = shapes;
    this.given = given;
  }

  /** Invents every input, with values that the seed decides. */
  public static SeededInputs of(long seed) {
    return new SeededInputs(seed, Map.of(), Map.of(), Map.of());
  }

  /** Sets the size of a symbolic dimension, such as {@code T}. */
  public SeededInputs withDimension(String symbol, int size) {
    return new SeededInputs(seed, plus(dimensions, symbol, Shapes.dimension(size)), shapes, given);
  }

  /** Sets an input's whole shape, which also settles the symbols in its declared one. */
  public SeededInputs withShape(String input, int... shape) {
    return new SeededInputs(seed, dimensions, plus(shapes, input, shape.clone()), given);
  }

  /** Uses an input as it is, which also settles the symbols in its declared shape. */
  public SeededInputs withInput(String input, Value value) {
    return new SeededInputs(seed, dimensions, shapes, plus(given, input, value));
  }

  private static <V> Map<String, V> plus(Map<String, V> map, String key, V value) {
    Map<String, V> copy = new LinkedHashMap<>(map);
    copy.put(key, value);
    return Collections.unmodifiableMap(copy);
  }

  /**
   * Returns every input that the model needs.
   *
   * @param judge the loaded model, on which the inputs are tried
   * @throws InvalidDataException if it accepts none of the inputs that were tried
   */
  public Map<String, Value> draw(Model model, Engine.Instance judge) {
    Graph graph = model.graph();
    checkNames(graph);
    Ports ports = Ports.of(model);

    List<RondoException> refusals = new ArrayList<>();
    Set<List<String>> tried = new HashSet<>();
    for (int size : SIZES) {
      Map<String, int[]> settled = shapes(ports, size);
      if (given.keySet().containsAll(Graphs.names(Inputs.required(graph)))) {
        return given;
      }
      if (tried.add(settled.values().stream().map(Shapes::format).toList()) || size == 1) {
        Map<String, Value> values = draw(graph, settled, steps(ports, settled, size));
        try {
          judge.run(values);
          return values;
        } catch (UnsupportedModelException | RunCancelledException e) {
          throw e;
        } catch (RondoException e) {
          String advice = ", so give it real ones or their shapes\n" + e.getMessage();
          refusals.add(
              new InvalidDataException(
                  "the model refuses the seeded inputs " + values + advice, e));
        }
      }
    }
    throw refusals.get(0);
  }

  private Map<String, Value> draw(Graph graph, Map<String, int[]> settled, int steps) {
    Draw draw = new Draw(graph, settled, steps, seed);
    Map<String, Value> values = new LinkedHashMap<>(given);
    for (ValueInfo input : Inputs.required(graph)) {
      values.computeIfAbsent(
          input.name(), name -> draw.value(input, tensorType(input).elementType()));
    }
    return values;
  }

  private void checkNames(Graph graph) {
    Set<String> names = new LinkedHashSet<>();
    Set<String> symbols = new LinkedHashSet<>();
    for (ValueInfo input : Inputs.required(graph)) {
      names.add(input.name());
      declaredShape(input).forEach(dimension -> symbols.add(dimension.symbol()));
    }
    symbols.remove("");
    checkNames("symbolic dimension", dimensions.keySet(), symbols);
    graph.inputs().stream().map(ValueInfo::name).filter(given::containsKey).forEach(names::add);
    checkNames("input", shapes.keySet(), names);
    checkNames("input", given.keySet(), names);
  }

  private static void checkNames(String what, Set<String> used, Set<String> known) {
    for (String name : used) {
      if (!known.contains(name)) {
        throw new InvalidDataException(
            "the model has no "
                + what
                + " \""
                + name
                + "\"; it has "
                + (known.isEmpty() ? "none" : String.join(", ", known)));
      }
    }
  }

  /** Settles the shapes that are known first, so that their symbols carry over to the others. */
  private Map<String, int[]> shapes(Ports ports, int size) {
    List<ValueInfo> inputs = ports.inputs();
    Map<String, Integer> symbols = new HashMap<>(dimensions);
    Map<String, int[]> settled = new LinkedHashMap<>();
    int batch = 1;
    for (ValueInfo input : inputs) {
      int[] shape =
          given.get(input.name()) instanceof Tensor tensor
              ? tensor.shape()
              : shapes.get(input.name());
      if (shape != null) {
        settled.put(input.name(), shape);
        List<Dimension> declared = declaredShape(input);
        for (int axis = 0; axis < Math.min(shape.length, declared.size()); axis++) {
          String symbol = declared.get(axis).symbol();
          if (dimensions.getOrDefault(symbol, shape[axis]) != shape[axis]) {
            throw new InvalidDataException(
                "input \""
                    + input.name()
                    + "\" is "
                    + Shapes.format(shape)
                    + ", but its dimension "
                    + symbol
                    + " is set to "
                    + dimensions.get(symbol));
          }
          symbols.putIfAbsent(symbol, shape[axis]);
          batch = ports.of(input).isOpenBatch(axis) ? shape[axis] : batch;
        }
      }
    }
    symbols.remove("");
    for (ValueInfo input : inputs) {
      List<Dimension> declared = declaredShape(input);
      int[] shape = new int[declared.size()];
      for (int axis = 0; axis < shape.length; axis++) {
        Dimension dimension = declared.get(axis);
        shape[axis] =
            dimension.isFixed()
                ? Shapes.dimension(dimension.size())
                : symbols.getOrDefault(
                    dimension.symbol(), ports.of(input).isOpenBatch(axis) ? batch : size);
      }
      settled.putIfAbsent(input.name(), shape);
    }
    return settled;
  }

  /** Returns the size of the first open axis that is not a batch, which is likely to be time. */
  private static int steps(Ports ports, Map<String, int[]> settled, int fallback) {
    for (ValueInfo input : ports.inputs()) {
      List<Dimension> declared = declaredShape(input);
      int[] shape = Objects.requireNonNull(settled.get(input.name()));
      for (int axis = 0; axis < Math.min(shape.length, declared.size()); axis++) {
        if (!declared.get(axis).isFixed() && !ports.of(input).isOpenBatch(axis)) {
          return shape[axis];
        }
      }
    }
    return fallback;
  }

  private static List<Dimension> declaredShape(ValueInfo input) {
    return input.type() instanceof ValueType.Undeclared
        ? List.of()
        : Objects.requireNonNullElse(tensorType(input).shape(), List.of());
  }

  private static ValueType.OfTensor tensorType(ValueInfo input) {
    ValueType type =
        input.type() instanceof ValueType.OfSequence sequence ? sequence.element() : input.type();
    if (type instanceof ValueType.OfTensor tensor) {
      return tensor;
    }
    throw new UnsupportedModelException(
        "cannot invent input \"" + input.name() + "\" of type " + type);
  }
}
