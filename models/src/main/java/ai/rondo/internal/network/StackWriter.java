package ai.rondo.internal.network;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.network.LayerParameters.Input;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes stacked recurrent layers with the signature of PyTorch and the sru package. */
public final class StackWriter {
  private final NetworkGraph network;
  private final GraphBuilder builder;
  private final String name;
  private final List<LayerParameters> layers;
  private final Cell cell;
  private final int directions;
  private final int hidden;
  private final int outputSize;
  private final List<Wire> initialStates = new ArrayList<>();
  private final List<List<Wire>> results = new ArrayList<>();

  /** Starts on layers of one kind, one hidden size and one number of directions. */
  public StackWriter(NetworkGraph network, List<LayerParameters> layers) {
    this.network = network;
    this.builder = network.graph();
    this.name = network.nextName("rnn");
    this.layers = layers;
    this.cell = layers.get(0).cell();
    this.directions = layers.get(0).directions();
    this.hidden = layers.get(0).hidden();
    this.outputSize = layers.get(0).outputSize();
  }

  /** Returns the size of the last axis of each layer's output. */
  public int width() {
    return directions * outputSize;
  }

  /**
   * Returns the name of one of this stack's inputs or outputs. The first stack's are plain, such as
   * h0, and those of later stacks include the stack's name.
   */
  public String portName(String port) {
    return name.equals("rnn") ? port : name + "." + port;
  }

  /** Adds the inputs {@code h0} and {@code c0}, as far as the cell has them. */
  public void addInitialStates() {
    cell.states().forEach(state -> initialStates.add(builder.input(stateInfo(state + "0"))));
  }

  /**
   * Adds the next layer, from [T,N,I] to [T,N,D·H].
   *
   * @param activation the operator's name for it, or {@code ""} for the cell's own
   */
  public Wire addLayer(Wire x, Wire lengths, Wire mask, String activation) {
    int index = results.size();
    LayerParameters layer = layers.get(index);
    String prefix = name + ".l" + index;
    int rows = layer.get(Input.W).stream().mapToInt(Weight::rows).sum() / directions;
    List<Wire> inputs = new ArrayList<>(List.of(x));
    inputs.add(
        network.weight(prefix + ".W", layer.get(Input.W), directions, rows, layer.inputSize()));
    if (cell != Cell.SRU) {
      inputs.add(network.weight(prefix + ".R", layer.get(Input.R), directions, rows, outputSize));
    }
    inputs.add(perDirection(prefix + ".B", layer.get(Input.B)));
    inputs.add(lengths);
    for (int state = 0; state < cell.states().size(); state++) {
      inputs.add(
          initialStates.isEmpty() ? builder.wire("") : layerState(initialStates.get(state), index));
    }
    if (cell == Cell.SRU) {
      inputs.addAll(List.of(perDirection(prefix + ".V", layer.get(Input.V)), mask));
    }
    if (layer.projected() != 0) {
      inputs.add(
          network.weight(prefix + ".Wp", layer.get(Input.WP), directions, outputSize, hidden));
    }
    while (inputs.get(inputs.size() - 1).name().isEmpty()) {
      inputs.remove(inputs.size() - 1);
    }
    List<String> outputs = new ArrayList<>(List.of(prefix + ".Y"));
    cell.states().forEach(state -> outputs.add(prefix + ".Y_" + state));
    if (cell == Cell.SRU && index == layers.size() - 1) {
      outputs.add(prefix + ".C");
    }
    results.add(
        builder.add(
            Node.of(operator(layer), inputs.stream().map(Wire::name).toList(), outputs)
                .withName(prefix)
                .withAttributes(attributes(layer, activation))));
    return sideBySide(results.get(index).get(0));
  }

  /** Returns the final states, by how they are declared. */
  public Map<ValueInfo, Wire> finalStates() {
    Map<ValueInfo, Wire> states = new LinkedHashMap<>();
    for (String state : cell.states()) {
      int output = states.size() + 1;
      List<Wire> each = results.stream().map(result -> result.get(output)).toList();
      Wire all =
          cell == Cell.SRU
              ? sideBySide(network.concat(0, each.stream().map(last -> last.unsqueeze(0)).toList()))
              : network.concat(0, each);
      states.put(stateInfo(state + "n"), all);
    }
    return states;
  }

  /** Returns the last SRU layer's cell state at every step, [T,N,D·H]. */
  public Wire cellSequence() {
    return sideBySide(results.get(results.size() - 1).get(2));
  }

  private String operator(LayerParameters layer) {
    if (layer.projected() != 0) {
      return Domains.own("ProjectedLSTM");
    }
    return cell == Cell.SRU ? Domains.own("SRU") : cell.name();
  }

  private Map<String, Attribute> attributes(LayerParameters layer, String activation) {
    Map<String, Attribute> attributes = new TreeMap<>();
    attributes.put("hidden_size", Attribute.of(hidden));
    if (layer.projected() != 0) {
      attributes.put("proj_size", Attribute.of(outputSize));
    }
    if (directions == 2) {
      attributes.put("direction", Attribute.of("bidirectional"));
    }
    if (cell == Cell.GRU) {
      attributes.put("linear_before_reset", Attribute.of(1));
    }
    if (layer.skipScale() != 1) {
      attributes.put("skip_scale", Attribute.of(layer.skipScale()));
    }
    if (!activation.isEmpty() && cell == Cell.SRU) {
      attributes.put("activation", Attribute.of(activation));
    } else if (!activation.isEmpty()) {
      attributes.put(
          "activations", new Attribute.Texts(Collections.nCopies(directions, activation)));
    }
    return attributes;
  }

  private Wire perDirection(String parameter, List<Weight> parts) {
    int size = parts.stream().mapToInt(part -> part.values().size()).sum();
    return size == 0
        ? builder.wire("")
        : builder.constant(parameter, Weight.join(parts, directions, size / directions));
  }

  /** Turns [A,D,N,H] into [A,N,D·H]. */
  private Wire sideBySide(Wire value) {
    return directions == 1 ? value.squeeze(1) : value.transpose(0, 2, 1, 3).reshape(0, 0, width());
  }

  /** Returns one layer's [D,N,H]. */
  private Wire layerState(Wire states, int layer) {
    if (cell == Cell.SRU && directions == 2) {
      return network.select(states, layer).reshape(0, directions, hidden).transpose(1, 0, 2);
    }
    return layers.size() == 1
        ? states
        : network.slice(states, 0, (long) layer * directions, (layer + 1L) * directions);
  }

  /** The sru package holds states as [L,N,D·H], and PyTorch as [L·D,N,H]. */
  private ValueInfo stateInfo(String port) {
    int count = cell == Cell.SRU ? layers.size() : layers.size() * directions;
    int size = port.startsWith("h") ? outputSize : hidden;
    return ValueInfo.tensor(
        portName(port),
        ElementType.FLOAT,
        Integer.toString(count),
        "N",
        Integer.toString(cell == Cell.SRU ? width() : size));
  }
}
