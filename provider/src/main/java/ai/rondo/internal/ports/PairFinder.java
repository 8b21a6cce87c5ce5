package ai.rondo.internal.ports;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.tensor.ElementType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs outputs with inputs of the same type and shape, by three kinds of evidence in turn: that
 * the output carries the input on, that their names match, and that the output updates the input or
 * follows from one that is marked as a state. Each round keeps only the pairs to which there is no
 * alternative. An output that merely depends on an input is a candidate and no more.
 */
public final class PairFinder {
  private final GraphIndex index;
  private final Flow flow;
  private final Updates updates;
  private final List<ValueInfo> outputs;
  private final List<ValueInfo> inputs;

  /** The input that takes the data: the first that nothing marks as a state. */
  private final @Nullable ValueInfo data;

  private final Map<String, String> found = new HashMap<>();

  /** Searches a model whose nodes are in order, and whose functions are inlined. */
  public PairFinder(Model model) {
    List<ValueInfo> required = Inputs.required(model.graph());
    index = new GraphIndex(model);
    flow = new Flow(model.graph(), Graphs.names(required));
    updates = new Updates(model.graph(), Graphs.names(required), flow);
    outputs = model.graph().outputs();
    data =
        required.stream()
            .filter(input -> !isMarked(input) && !isScalar(input))
            .findFirst()
            .orElse(null);
    inputs =
        required.stream()
            .filter(input -> !input.equals(data) && index.reads(input.name()) > 0)
            .filter(input -> !flow.startsReversal(input.name()))
            .toList();
    for (BiPredicate<ValueInfo, ValueInfo> evidence :
        List.<BiPredicate<ValueInfo, ValueInfo>>of(
            this::isCarried, this::isNamedAlike, this::isUpdated, this::followsAState)) {
      found.putAll(Matching.certain(choices(evidence.and(PairFinder::haveOneRank))));
      found.putAll(Matching.certain(choices(evidence)));
    }
  }

  /** Returns the certain pairs, from output to input, in the order of the outputs. */
  public Map<String, String> found() {
    Map<String, String> ordered = new LinkedHashMap<>();
    Graphs.names(outputs)
        .forEach(output -> ordered.compute(output, (name, none) -> found.get(name)));
    return ordered;
  }

  /** Returns, for each further input that may be a state, the outputs that could feed it. */
  public Map<String, List<String>> candidates() {
    return choices(
        (output, input) ->
            isNamedAlike(output, input)
                || (flow.affects(input.name(), output.name())
                    && (isMarked(input) || (hasStateShape(input) && !isSecondSignal(input)))));
  }

  private Map<String, List<String>> choices(BiPredicate<ValueInfo, ValueInfo> evidence) {
    Map<String, List<String>> choices = new LinkedHashMap<>();
    for (ValueInfo input : inputs) {
      List<String> possible =
          outputs.stream()
              .filter(output -> !found.containsKey(output.name()))
              .filter(output -> fits(output, input) && evidence.test(output, input))
              .map(ValueInfo::name)
              .toList();
      if (!found.containsValue(input.name()) && !possible.isEmpty()) {
        choices.put(input.name(), possible);
      }
    }
    return choices;
  }

  /** A state moves on with the data; an input that is only handed through does not. */
  private boolean isCarried(ValueInfo output, ValueInfo input) {
    return flow.carries(input.name(), output.name()) && followsData(output);
  }

  private boolean isNamedAlike(ValueInfo output, ValueInfo input) {
    return PortNames.match(output.name(), input.name()) && !isSecondSignal(input);
  }

  /** A single number that blends two signals is a knob, however much that looks like a cell. */
  private boolean isUpdated(ValueInfo output, ValueInfo input) {
    return updates.updates(input.name(), output.name())
        && followsData(output)
        && !isSecondSignal(input)
        && (Inputs.declaredShape(input) == null || !withoutOnes(input).isEmpty());
  }

  private boolean followsAState(ValueInfo output, ValueInfo input) {
    return flow.affects(input.name(), output.name())
        && followsData(output)
        && Inputs.declaredShape(output) != null
        && hasStateShape(input)
        && (isMarked(input) || (updates.isCellOutput(output.name()) && !isSecondSignal(input)));
  }

  private boolean followsData(ValueInfo output) {
    return data == null || flow.affects(data.name(), output.name());
  }

  private boolean isMarked(ValueInfo input) {
    return flow.isInitialState(input.name()) || PortNames.suggestsState(input.name());
  }

  /** An unmarked input that looks just like the data is more likely its other channel. */
  private boolean isSecondSignal(ValueInfo input) {
    return data != null && !isMarked(input) && input.type().equals(data.type());
  }

  /** Returns whether an input has floats on known axes, of which at most the batch is open. */
  private static boolean hasStateShape(ValueInfo input) {
    List<Dimension> shape = Inputs.declaredShape(input);
    return input.type() instanceof ValueType.OfTensor tensor
        && tensor.elementType().isFloatingPoint()
        && shape != null
        && !shape.isEmpty()
        && shape.stream().filter(size -> !size.isFixed()).count() <= 1;
  }

  private static boolean isScalar(ValueInfo input) {
    return List.of().equals(Inputs.declaredShape(input));
  }

  private boolean fits(ValueInfo output, ValueInfo input) {
    ElementType made = index.elementType(output.name());
    if (!(input.type() instanceof ValueType.OfTensor taken)
        || (made != null && made != taken.elementType())) {
      return false;
    }
    List<Dimension> from = Inputs.declaredShape(output);
    List<Dimension> to = taken.shape();
    if (from == null || to == null) {
      return true;
    }
    if (from.size() != to.size()) {
      // A state may come back with more or fewer axes of size 1.
      return withoutOnes(output).equals(withoutOnes(input));
    }
    return IntStream.range(0, to.size())
        .allMatch(
            i ->
                !from.get(i).isFixed()
                    || !to.get(i).isFixed()
                    || from.get(i).size() == to.get(i).size());
  }

  private static boolean haveOneRank(ValueInfo output, ValueInfo input) {
    return Inputs.declaredAxes(output).size() == Inputs.declaredAxes(input).size();
  }

  /** Returns the declared sizes other than 1, with a negative one for each that is open. */
  private static List<Long> withoutOnes(ValueInfo value) {
    return Inputs.declaredAxes(value).stream().map(Dimension::size).filter(n -> n != 1).toList();
  }
}
