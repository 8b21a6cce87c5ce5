package ai.rondo.internal.ports;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Spread;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.TimeInputs;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.load.Pipeline;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a model's inputs and outputs, for everything that lays data out for one: streams,
 * training, seeded inputs and the command line. The graph is analysed at the first question.
 *
 * <p>The time axis is the one that {@link TimeInputs} finds. The batch axis is the first of these:
 *
 * <ol>
 *   <li>the one named like {@code N} or {@code batch};
 *   <li>the one that becomes the batch of the recurrent layers, if it is open or 1;
 *   <li>among several open ones, the one whose name is another port's only open dimension;
 *   <li>the first open one besides time, unless the model's author has named it otherwise.
 * </ol>
 */
public final class Ports {
  private final Graph declared;
  private final Supplier<Model> folder;
  private final Environment environment;
  private final Map<ValueInfo, Port> described = new HashMap<>();
  private final Map<String, Boolean> zeroStarts = new HashMap<>();
  private @Nullable Analysis analysis;

  private record Analysis(Axes axes, Spread time, Spread rows, Flow flow, StateSizes sizes) {}

  private Ports(Graph declared, Supplier<Model> folder, Environment environment) {
    this.declared = declared;
    this.folder = folder;
    this.environment = environment;
  }

  /** Describes a model. If Rondo cannot load it, only its declarations count. */
  public static Ports of(Model model) {
    Environment environment = Environment.plain();
    Supplier<Model> folder =
        () -> {
          try {
            return new Pipeline(model, environment).outline();
          } catch (RondoException reportedByWhoeverRunsIt) {
            return model.withGraph(model.graph().withNodes(List.of()).withOutputs(List.of()));
          }
        };
    return new Ports(model.graph(), folder, environment);
  }

  /** Describes a model that has been through the pipeline's folding. */
  public static Ports ofFolded(Model folded, Environment environment) {
    return new Ports(folded.graph(), () -> folded, environment);
  }

  /** Returns the inputs that must be fed. */
  public List<ValueInfo> inputs() {
    return Inputs.required(declared);
  }

  /** Describes an input, an output, or an inner value that is trained as an output would be. */
  public synchronized Port of(ValueInfo value) {
    return described.computeIfAbsent(value, this::describe);
  }

  private Port describe(ValueInfo value) {
    Analysis found = analysis();
    List<Dimension> shape = Inputs.declaredAxes(value);
    int time = timeAxis(value);
    Place rows = placeIn(value, found.rows);
    int followed = rows != null && rows.isWhole() && rows.axis() != time ? rows.axis() : Port.NONE;
    IntPredicate named = axis -> PortNames.suggestsBatch(shape.get(axis));
    IntPredicate open = axis -> axis != time && !shape.get(axis).isFixed();
    int[] opens = IntStream.range(0, shape.size()).filter(open).toArray();
    int batch =
        firstAxis(
                shape.size(),
                named.and(open),
                named,
                axis -> axis == followed && (open.test(axis) || shape.get(axis).size() == 1),
                open.and(axis -> opens.length > 1 && isOnlyOpenSomewhere(shape.get(axis))),
                open.and(axis -> axis == opens[0] && PortNames.isAnonymous(shape.get(axis))))
            .orElse(shape.isEmpty() ? followed : Port.NONE);
    return new Port(
        value,
        batch,
        time == batch ? Port.NONE : time,
        found.flow.isOnlyInitialState(value.name()));
  }

  /**
   * Returns whether zeros are a sound start for an input: it starts a recurrent node, is named like
   * a state, or comes back as an output.
   */
  public synchronized boolean startsAsZeros(ValueInfo input) {
    return zeroStarts.computeIfAbsent(
        input.name(),
        name ->
            analysis().flow.isInitialState(name)
                || PortNames.suggestsState(name)
                || new PairFinder(folder.get()).found().containsValue(name));
  }

  /**
   * Returns the shape in which a state starts, beside the inputs of a first step. An open axis
   * takes the size that the graph ties it to, or else that of its name or, for a batch, the rows of
   * the inputs. Any other is 1.
   */
  public int[] firstShape(ValueInfo state, Map<String, ? extends Value> given) {
    return StateSizes.shape(
        state,
        declared,
        axis -> {
          OptionalInt size = analysis().sizes.tiedTo(state.name(), axis, given);
          size = size.isPresent() ? size : StateSizes.named(state, axis, declared, given);
          return size.isPresent() || axis != of(state).sampleAxis() ? size : rows(given);
        });
  }

  /** As {@link #firstShape}, by the names of dimensions alone, which takes no analysis. */
  public int[] namedFirstShape(ValueInfo state, Map<String, ? extends Value> given) {
    return StateSizes.shape(
        state, declared, axis -> StateSizes.named(state, axis, declared, given));
  }

  /** Returns zeros of a state's {@link #firstShape}. */
  public Tensor firstValue(ValueInfo state, Map<String, ? extends Value> given) {
    int[] shape = firstShape(state, given);
    return Tensor.zeros(((ValueType.OfTensor) state.type()).elementType(), shape);
  }

  /** Returns the first axis that meets the first of these tests that any axis meets. */
  static OptionalInt firstAxis(int rank, IntPredicate... tests) {
    return Arrays.stream(tests)
        .flatMapToInt(test -> IntStream.range(0, rank).filter(test))
        .findFirst();
  }

  private OptionalInt rows(Map<String, ? extends Value> given) {
    for (ValueInfo input : declared.inputs()) {
      if (given.get(input.name()) instanceof Tensor tensor && tensor.shape().length > 0) {
        return OptionalInt.of(tensor.shape()[of(input).sampleAxis(tensor.shape())]);
      }
    }
    return OptionalInt.empty();
  }

  /** A value to which no link leads has time where it has the name of an input's time axis. */
  private int timeAxis(ValueInfo value) {
    Place place = placeIn(value, analysis().time);
    if (place != null) {
      return place.outer().is(1) ? place.axis() : Port.NONE;
    }
    for (ValueInfo input : inputs()) {
      Place other = placeIn(input, analysis().time);
      List<Dimension> shape = Inputs.declaredAxes(input);
      if (other != null && !shape.isEmpty() && !shape.get(other.axis()).symbol().isEmpty()) {
        List<Dimension> own = Inputs.declaredAxes(value);
        if (Collections.frequency(own, shape.get(other.axis())) == 1) {
          return own.indexOf(shape.get(other.axis()));
        }
      }
    }
    return Port.NONE;
  }

  /** The graph's word doesn't count for a value that is declared with another rank than it has. */
  private @Nullable Place placeIn(ValueInfo value, Spread spread) {
    Term term = analysis().axes.find(value.name());
    List<Size> shape = term == null ? null : term.shape();
    List<Dimension> own = Inputs.declaredShape(value);
    return term == null || shape == null || (own != null && own.size() != shape.size())
        ? null
        : spread.placeIn(term);
  }

  private boolean isOnlyOpenSomewhere(Dimension dimension) {
    return !dimension.symbol().isEmpty()
        && Stream.concat(declared.inputs().stream(), declared.outputs().stream())
            .map(
                value ->
                    Inputs.declaredAxes(value).stream().filter(size -> !size.isFixed()).toList())
            .anyMatch(List.of(dimension)::equals);
  }

  private synchronized Analysis analysis() {
    if (analysis == null) {
      Model folded = folder.get();
      Axes axes = Axes.of(folded, environment);
      analysis =
          new Analysis(
              axes,
              TimeInputs.spread(axes),
              TimeInputs.rows(axes),
              new Flow(folded.graph(), Graphs.names(folded.graph().inputs())),
              new StateSizes(folded, environment));
    }
    return analysis;
  }
}
