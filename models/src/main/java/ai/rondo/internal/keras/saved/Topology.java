package ai.rondo.internal.keras.saved;

import ai.rondo.internal.keras.saved.Operand.Source;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the layers of a model are wired. A Sequential model has the same form as a functional one.
 *
 * @param steps the calls of its layers, each after those that it reads
 */
public record Topology(List<Port> inputs, List<Step> steps, List<Port> outputs) {
  /**
   * An input or output, with its key if the model has a dict of them, and else its layer's name.
   */
  public record Port(String name, Source source) {}

  /** One call of a layer. */
  public record Step(Layer layer, int call, List<Operand> positional, Map<String, Operand> named) {
    /** Returns its first result. */
    public Source result() {
      return new Source(layer.settings().name(), call, 0);
    }

    /** Returns the tensors of its first argument, which may be given by a keyword. */
    private List<@Nullable Source> input() {
      return Stream.concat(positional.stream(), FIRST_PARAMETERS.stream().map(named::get))
          .filter(Objects::nonNull)
          .findFirst()
          .map(Operand::sources)
          .orElse(List.of());
    }

    Stream<Source> sources() {
      return Stream.concat(positional.stream(), named.values().stream())
          .flatMap(operand -> operand.sources().stream())
          .filter(Objects::nonNull);
    }
  }

  /** The keywords by which a call may give its first argument. */
  public static final List<String> FIRST_PARAMETERS = List.of("inputs", "sequences", "query", "x");

  public static final String INPUT_LAYER = "InputLayer";

  public static Topology of(Layer model, Saver saver) {
    if (model.parts().isEmpty()) {
      throw model.settings().invalid("it has no layers");
    }
    Set<String> names = new HashSet<>();
    for (Layer layer : model.parts()) {
      if (!names.add(layer.settings().name())) {
        throw layer.settings().invalid("another layer has its name");
      }
    }
    return model.type().equals("Sequential")
        ? sequential(model)
        : new CallGraph(model, saver).topology();
  }

  private static Topology sequential(Layer model) {
    List<Layer> layers = model.parts();
    Config first = layers.get(0).settings();
    boolean declared = first.type().equals(INPUT_LAYER);
    Source input = new Source(declared ? first.name() : "", 0, 0);
    Source last = input;
    List<Step> steps = new ArrayList<>();
    for (Layer layer : layers.subList(declared ? 1 : 0, layers.size())) {
      steps.add(new Step(layer, 0, List.of(Operand.of(last)), Map.of()));
      last = new Source(layer.settings().name(), 0, 0);
    }
    return new Topology(
        List.of(new Port(input.layer(), input)), steps, List.of(new Port(last.layer(), last)));
  }

  /** Returns whether an input goes straight to an Embedding, perhaps inside another layer. */
  public boolean isTokens(int input, Function<Layer, Topology> topologies) {
    for (Step step : steps) {
      int position = step.input().indexOf(inputs.get(input).source);
      Layer reader = step.layer;
      while (reader.type().equals("TimeDistributed")) {
        reader = reader.parts().get(0);
      }
      if (position >= 0 && takesTokens(reader, position, topologies)) {
        return true;
      }
    }
    return false;
  }

  private static boolean takesTokens(
      Layer reader, int position, Function<Layer, Topology> topologies) {
    if (!reader.settings().isModel()) {
      return reader.type().equals("Embedding");
    }
    Topology inner = topologies.apply(reader);
    return position < inner.inputs.size() && inner.isTokens(position, topologies);
  }
}
