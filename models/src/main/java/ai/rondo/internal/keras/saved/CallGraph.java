package ai.rondo.internal.keras.saved;

import ai.rondo.internal.keras.saved.Operand.Source;
import ai.rondo.internal.keras.saved.Topology.Port;
import ai.rondo.internal.keras.saved.Topology.Step;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the calls of a functional model, in the form of Keras 2 or 3. */
final class CallGraph {
  private final Config model;
  private final Saver saver;
  private final Map<String, Layer> layers = new LinkedHashMap<>();
  private final Map<String, List<Step>> calls = new LinkedHashMap<>();

  /** The lowest number by which the file names a call of each layer. */
  private final Map<String, Integer> firstCalls = new HashMap<>();

  CallGraph(Layer functional, Saver saver) {
    this.model = functional.settings();
    this.saver = saver;
    for (Layer layer : functional.parts()) {
      String name = layer.settings().name();
      layers.put(name, layer);
      List<JsonElement> given = layer.settings().calls();
      calls.put(
          name,
          IntStream.range(0, given.size()).mapToObj(i -> step(layer, i, given.get(i))).toList());
    }
    Stream.concat(
            calls.values().stream().flatMap(List::stream).flatMap(Step::sources),
            Operand.of(model.get("output_layers")).sources().stream().filter(Objects::nonNull))
        .forEach(source -> firstCalls.merge(source.layer(), source.call(), Math::min));
  }

  private static Step step(Layer layer, int number, JsonElement call) {
    List<JsonElement> positional = List.of(call);
    JsonObject named = keywords(call);
    if (call instanceof JsonObject keras3 && keras3.has("args")) {
      positional = Json.list(keras3.get("args"));
      named = Json.object(keras3.get("kwargs"));
    }
    Map<String, Operand> operands = new TreeMap<>();
    named.asMap().forEach((name, value) -> operands.put(name, Operand.of(value)));
    return new Step(layer, number, positional.stream().map(Operand::of).toList(), operands);
  }

  /** Keras 2 appends the keywords of a call to each tensor of its first argument. */
  private static JsonObject keywords(JsonElement call) {
    List<JsonElement> items =
        call instanceof JsonObject dict ? List.copyOf(dict.asMap().values()) : Json.list(call);
    if (Operand.isSource(items)) {
      return items.size() > 3 ? Json.object(items.get(3)) : new JsonObject();
    }
    return items.isEmpty() ? new JsonObject() : keywords(items.get(0));
  }

  Topology topology() {
    List<Port> inputs = ports("input");
    Set<Source> given = new HashSet<>();
    for (Port input : inputs) {
      Source source = input.source();
      boolean isInput =
          layer(source).type().equals(Topology.INPUT_LAYER) && callsOf(source.layer()).isEmpty();
      if (!isInput || !given.add(source.first())) {
        throw model.invalid("its inputs are not different InputLayers");
      }
    }
    List<Step> steps = calls.values().stream().flatMap(List::stream).map(this::renumbered).toList();
    List<Port> outputs = ports("output");
    List<Source> ends = outputs.stream().map(Port::source).toList();
    return new Topology(inputs, new CallOrder(model, given, steps).sorted(ends), outputs);
  }

  private List<Port> ports(String side) {
    Operand ends = Operand.of(model.get(side + "_layers"));
    List<Port> ports = new ArrayList<>();
    for (Source source : ends.sources()) {
      if (source != null) {
        boolean keyed = ends.keys().size() == ends.sources().size();
        ports.add(
            new Port(keyed ? ends.keys().get(ports.size()) : source.layer(), number(source, true)));
      }
    }
    if (ports.isEmpty()) {
      throw model.invalid("it has no " + side + "s");
    }
    return ports;
  }

  private Step renumbered(Step step) {
    Map<String, Operand> named = new LinkedHashMap<>(step.named());
    named.replaceAll((name, operand) -> renumbered(operand));
    return new Step(
        step.layer(),
        step.call(),
        step.positional().stream().map(this::renumbered).toList(),
        named);
  }

  private Operand renumbered(Operand operand) {
    List<@Nullable Source> sources = new ArrayList<>();
    for (Source source : operand.sources()) {
      sources.add(source == null ? null : number(source, false));
    }
    return new Operand(operand.json(), sources);
  }

  /**
   * Counts the calls of a layer from 0. Keras 2 starts at 1 for most nested models. Keras 3 does so
   * for a functional one, but only among the outputs.
   */
  private Source number(Source source, boolean isOutput) {
    Layer layer = layer(source);
    int call = source.call();
    if (callsOf(source.layer()).size() <= 1) {
      call = 0;
    } else if (!saver.isKeras3()) {
      call -= firstCalls.getOrDefault(source.layer(), 0);
    } else if (isOutput && layer.type().equals("Functional")) {
      call--;
    }
    return new Source(source.layer(), call, source.tensor());
  }

  private Layer layer(Source source) {
    Layer layer = layers.get(source.layer());
    if (layer == null) {
      throw model.invalid("it reads a layer \"" + source.layer() + "\" that it does not have");
    }
    return layer;
  }

  private List<Step> callsOf(String layer) {
    return calls.getOrDefault(layer, List.of());
  }
}
