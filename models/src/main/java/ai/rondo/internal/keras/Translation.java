package ai.rondo.internal.keras;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Json;
import ai.rondo.internal.keras.saved.KerasFile;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Topology;
import ai.rondo.internal.network.NetworkGraph;
import ai.rondo.tensor.ElementType;
import com.google.gson.JsonElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The ONNX model of a Keras file.
 *
 * @param notes what the user should know of it
 */
public record Translation(Model model, List<String> notes) {
  /** Declares the inputs, writes the layers, and declares the outputs. */
  public static Translation of(KerasFile file) {
    Layer keras = file.model();
    // This precedes the other checks, whose errors would hide the real cause.
    Rules.refuseUnknown(keras);
    file.assignWeights();
    Network network = new Network(file);
    Topology topology = network.topology(keras);
    List<String> inputNames = names(network, topology.inputs(), "input");
    List<String> outputNames = names(network, topology.outputs(), "output");
    List<Signal> inputs = new ArrayList<>();
    for (int i = 0; i < inputNames.size(); i++) {
      Layer declaring = declaring(keras, topology.inputs().get(i).source().layer());
      boolean tokens = topology.isTokens(i, network::topology);
      inputs.add(input(network, inputNames.get(i), shape(keras, declaring), declaring, tokens));
    }

    List<Signal> outputs = Wiring.run(network, keras, inputs);

    // Only now is it known which lengths the layers need.
    GraphBuilder graph = network.graph();
    for (int i = 0; i < inputs.size(); i++) {
      graph.input(declare(network, inputNames.get(i), inputs.get(i)));
    }
    for (int i = 0; i < outputs.size(); i++) {
      Signal output = outputs.get(i).plain();
      graph.output(output.wire(), declare(network, outputNames.get(i), output));
    }
    Model model = graph.buildModel();
    model = model.withGraph(Graphs.prune(model.graph()));
    network.statefulness().check(model);
    String description = "Keras " + file.saver().version() + " model: " + types(keras);
    return new Translation(NetworkGraph.described(model, description, Map.of()), network.notes());
  }

  /** Names the only port {@code single}, and several as Keras does. A layer's second is NAME.1. */
  private static List<String> names(Network network, List<Topology.Port> ports, String single) {
    List<String> names = new ArrayList<>();
    for (Topology.Port port : ports) {
      boolean further = port.source().tensor() > 0 && port.name().equals(port.source().layer());
      String name = further ? port.name() + "." + port.source().tensor() : port.name();
      names.add(network.graph().freshName(ports.size() == 1 || name.isEmpty() ? single : name));
    }
    return names;
  }

  /**
   * Returns an InputLayer by its name. An older Sequential model leaves that to its first layer.
   */
  private static Layer declaring(Layer model, String name) {
    Layer layer =
        model.parts().stream()
            .filter(part -> part.settings().name().equals(name))
            .findFirst()
            .orElse(model.parts().get(0));
    return layer.settings().isModel() && !layer.parts().isEmpty() ? declaring(layer, "") : layer;
  }

  private static List<JsonElement> shape(Layer model, Layer declaring) {
    Config input = declaring.settings();
    JsonElement shape = input.get(input.has("batch_shape") ? "batch_shape" : "batch_input_shape");
    return Json.list(shape.isJsonNull() ? model.settings().get("build_input_shape") : shape);
  }

  private static Signal input(
      Network network, String name, List<JsonElement> declared, Layer declaring, boolean tokens) {
    Config layer = declaring.settings();
    int rank = declared.isEmpty() && tokens ? 2 : declared.size();
    if (rank < (tokens ? 1 : 2) || rank > Signal.MAX_RANK) {
      throw new UnsupportedModelException(
          "cannot import an input of the shape "
              + declared.stream().limit(Signal.MAX_RANK + 1).map(Json::brief).toList()
              + "; start the model with keras.Input(shape), with an axis besides the batch");
    }
    boolean mask = Json.text(layer.get("dtype")).equals("bool");
    List<Dim> shape = new ArrayList<>(List.of(Dim.BATCH));
    for (int axis = 1; axis < rank; axis++) {
      int size = declared.isEmpty() ? 0 : Json.whole(declared.get(axis)).orElse(0);
      boolean steps = axis == 1 && (rank > 2 || tokens || mask);
      int known = size > 0 ? size : Dim.UNKNOWN;
      shape.add(steps || size <= 0 ? network.lengths().ofInput(known) : Dim.of(size));
    }
    if (declaring.type().equals(Topology.INPUT_LAYER)) {
      network.finish(layer);
    }
    ElementType type = tokens ? ElementType.INT64 : mask ? ElementType.BOOL : ElementType.FLOAT;
    return Signal.of(network.graph().wire(name), type, shape);
  }

  private static ValueInfo declare(Network network, String name, Signal value) {
    return ValueInfo.tensor(
        name,
        value.type(),
        value.shape().stream().map(network.lengths()::declare).toArray(String[]::new));
  }

  /** Lists the layers, with those of a nested model in brackets. */
  private static String types(Layer model) {
    return model.parts().stream()
        .filter(layer -> !layer.type().equals(Topology.INPUT_LAYER))
        .filter(layer -> !Operations.isOfMask(layer.settings()))
        .map(layer -> layer.settings().isModel() ? "[" + types(layer) + "]" : layer.type())
        .collect(Collectors.joining(", "));
  }
}
