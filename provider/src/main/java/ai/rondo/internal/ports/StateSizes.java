package ai.rondo.internal.ports;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Spread;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Finds the sizes of a state's open axes from the inputs that are given with it. */
final class StateSizes {
  /**
   * Real files use one name for different sizes, so here each open axis has a symbol of its own.
   */
  private final Map<String, List<Size>> shapes = new HashMap<>();

  private final Model folded;
  private final Environment environment;
  private final Map<Size, List<Size>> tied = new HashMap<>();
  private @Nullable Axes axes;

  StateSizes(Model folded, Environment environment) {
    this.folded = folded;
    this.environment = environment;
    for (ValueInfo input : Inputs.required(folded.graph())) {
      List<Dimension> declared = Inputs.declaredShape(input);
      if (declared != null) {
        shapes.put(
            input.name(),
            declared.stream()
                .map(size -> size.isFixed() ? Size.of(size.size()) : Size.unknown())
                .toList());
      }
    }
  }

  /**
   * Returns a state's declared shape, with the size that is found, or else 1, for each open axis.
   */
  static int[] shape(ValueInfo state, Graph graph, IntFunction<OptionalInt> open) {
    List<Dimension> declared = Inputs.declaredShape(state);
    if (declared == null) {
      throw new InvalidDataException(
          "state \"%s\" is declared as %s, without a shape; give its initial value"
              .formatted(state.name(), state.type()));
    }
    int[] shape = new int[declared.size()];
    for (int axis = 0; axis < shape.length; axis++) {
      Dimension size = declared.get(axis);
      shape[axis] =
          size.isFixed()
              ? Shapes.dimension(size.size())
              : startsEmpty(state, graph) ? 0 : open.apply(axis).orElse(1);
    }
    return shape;
  }

  /**
   * Returns whether the model branches on the state being empty. A model whose states were exposed
   * does, to start from a learned initial state.
   */
  private static boolean startsEmpty(ValueInfo state, Graph graph) {
    Set<String> tests = new HashSet<>();
    for (Node node : graph.nodes()) {
      if (node.opType().equals("If") && tests.contains(node.input(0))) {
        return true;
      }
      if ((node.opType().equals("Size") && node.input(0).equals(state.name()))
          || (node.opType().equals("Cast") && tests.contains(node.input(0)))) {
        tests.add(node.output(0));
      }
    }
    return false;
  }

  /** Returns the size that the name of a state's axis has in the given inputs. */
  static OptionalInt named(
      ValueInfo state, int axis, Graph graph, Map<String, ? extends Value> given) {
    Dimension wanted = Inputs.declaredAxes(state).get(axis);
    for (ValueInfo input : graph.inputs()) {
      int at = wanted.symbol().isEmpty() ? -1 : Inputs.declaredAxes(input).indexOf(wanted);
      if (at >= 0
          && given.get(input.name()) instanceof Tensor tensor
          && at < tensor.shape().length) {
        return OptionalInt.of(tensor.shape()[at]);
      }
    }
    return OptionalInt.empty();
  }

  /** Returns the size that the graph demands of an input's open axis, beside the given inputs. */
  synchronized OptionalInt tiedTo(String input, int axis, Map<String, ? extends Value> given) {
    List<Size> own = shapes.get(input);
    if (own == null) {
      return OptionalInt.empty();
    }
    if (axes == null) {
      axes = new Axes(folded, environment, shapes, false);
    }
    Map<String, Value> declared = new HashMap<>(given);
    declared.keySet().retainAll(shapes.keySet());
    Map<Size, Integer> known = axes.sizesOf(declared);
    Term term = axes.term(input);
    return tied.computeIfAbsent(own.get(axis), size -> Spread.sizesTiedTo(term, axis)).stream()
        .flatMapToLong(size -> size.valueWith(known).stream())
        .filter(size -> size >= 0)
        .mapToInt(Shapes::dimension)
        .findFirst();
  }
}
