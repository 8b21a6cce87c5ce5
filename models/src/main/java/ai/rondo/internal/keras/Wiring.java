package ai.rondo.internal.keras;

import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Operand;
import ai.rondo.internal.keras.saved.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the calls of a model, whether it is the file's or a layer of another. */
final class Wiring {
  private final Network network;

  /** The results of each call, by the first of them. */
  private final Map<Operand.Source, List<Signal>> results = new HashMap<>();

  private final Config model;

  private Wiring(Network network, Config model) {
    this.network = network;
    this.model = model;
  }

  /** The rule of a nested model. */
  static List<Signal> nested(Call call) {
    Topology topology = call.network.topology(call.layer);
    List<String> names = topology.inputs().stream().map(Topology.Port::name).toList();
    List<Signal> inputs = new ArrayList<>(call.tensors(names.size(), names.size()));
    // A dict feeds the inputs by their names.
    List<String> keys = Operand.of(call.argument("0").json()).keys();
    if (keys.size() > 1) {
      if (keys.size() != names.size() || !keys.containsAll(names)) {
        throw call.settings.unsupported("it is called with " + keys + ", expected " + names);
      }
      for (int i = 0; i < names.size(); i++) {
        inputs.set(i, call.tensors().get(keys.indexOf(names.get(i))));
      }
    }
    for (int i = 0; i < inputs.size(); i++) {
      Signal mask = call.argument("mask").at(i);
      if (mask != null) {
        inputs.get(i).masked(mask);
      }
    }
    return run(call.network, call.layer, inputs);
  }

  /** Returns the outputs of a model for one signal for each of its inputs. */
  static List<Signal> run(Network network, Layer model, List<Signal> inputs) {
    Topology topology = network.topology(model);
    Wiring wiring = new Wiring(network, model.settings());
    for (int i = 0; i < inputs.size(); i++) {
      wiring.results.put(topology.inputs().get(i).source().first(), List.of(inputs.get(i)));
    }
    for (Topology.Step step : topology.steps()) {
      List<Signal> outputs = Rules.apply(wiring.call(step));
      if (outputs.size() > 1 && model.type().equals("Sequential")) {
        throw step.layer().settings().unsupported("it has several outputs in a Sequential model");
      }
      wiring.results.put(step.result(), outputs);
    }
    return topology.outputs().stream().map(port -> wiring.get(port.source())).toList();
  }

  private Signal get(Operand.Source source) {
    List<Signal> outputs = Objects.requireNonNull(results.get(source.first()));
    if (source.tensor() < 0 || source.tensor() >= outputs.size()) {
      throw model.invalid("its layer \"" + source.layer() + "\" has no output " + source.tensor());
    }
    return outputs.get(source.tensor());
  }

  private Call call(Topology.Step step) {
    Map<String, Call.Argument> arguments = new LinkedHashMap<>();
    step.named().forEach((name, operand) -> arguments.put(name, argument(operand)));
    for (int i = 0; i < step.positional().size(); i++) {
      arguments.put(Integer.toString(i), argument(step.positional().get(i)));
    }
    for (String keyword : Topology.FIRST_PARAMETERS) {
      if (!arguments.containsKey("0") && arguments.containsKey(keyword)) {
        arguments.put("0", arguments.remove(keyword));
      }
    }
    return new Call(network, step.layer(), arguments);
  }

  private Call.Argument argument(Operand operand) {
    List<@Nullable Signal> tensors = new ArrayList<>();
    for (Operand.Source source : operand.sources()) {
      tensors.add(source == null ? null : get(source));
    }
    return new Call.Argument(operand.json(), tensors);
  }
}
