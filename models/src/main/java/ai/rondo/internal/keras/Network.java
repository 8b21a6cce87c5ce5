package ai.rondo.internal.keras;

import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.graph.Names;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.KerasFile;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Saver;
import ai.rondo.internal.keras.saved.Topology;
import ai.rondo.internal.keras.saved.Variables;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The ONNX graph that the layers of a Keras file are written into. */
final class Network extends Emitter {
  private static final int OPSET = 17;

  /** Nested models that call each other repeatedly could otherwise fill any heap. */
  private static final int MAX_CALLS = 20_000;

  private final KerasFile file;
  private final Lengths lengths = new Lengths();
  private final Map<Layer, Topology> topologies = new HashMap<>();
  private final Map<List<String>, Wire> constants = new HashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Set<String> lostSettings = new LinkedHashSet<>();
  private final Statefulness statefulness = new Statefulness();
  private final Names nodeNames = new Names();
  private int calls;

  Network(KerasFile file) {
    super(new GraphBuilder("network", OPSET));
    this.file = file;
  }

  Saver saver() {
    return file.saver();
  }

  Lengths lengths() {
    return lengths;
  }

  Statefulness statefulness() {
    return statefulness;
  }

  Variables variables(Layer layer) {
    if (++calls > MAX_CALLS) {
      throw new LimitExceededException("the model calls layers more than " + MAX_CALLS + " times");
    }
    return new Variables(file, layer);
  }

  Topology topology(Layer model) {
    return topologies.computeIfAbsent(model, unused -> Topology.of(model, saver()));
  }

  /**
   * Adds a weight of a layer, such as {@code dense.kernel}. All calls of a shared layer get the
   * same one, so that they stay tied in training.
   */
  Wire constant(Layer owner, String name, Supplier<Tensor> values) {
    String first = owner.all().flatMap(part -> part.weights().stream()).findFirst().orElseThrow();
    return constants.computeIfAbsent(
        List.of(first, name),
        unused -> graph().constant(owner.settings().name() + "." + name, values.get()));
  }

  /** Names a node after its layer, with a number if the layer has several. */
  String nodeName(String layer) {
    return nodeNames.fresh(layer);
  }

  Wire number(double value) {
    return scalar(value, ElementType.FLOAT);
  }

  Signal cast(Signal x, ElementType type) {
    return x.type() == type ? x : x.with(cast(x.wire(), type), type).masked(x.mask());
  }

  void note(String text) {
    notes.add(text);
  }

  /** Records a setting that counts only in training, and that the model does not keep. */
  void lose(Config layer, String setting) {
    lostSettings.add(layer.name() + "." + setting);
  }

  /** Refuses a layer that has a setting which nothing has honoured. */
  void finish(Config layer) {
    layer.finish(setting -> lose(layer, setting));
  }

  /** Returns what the user should know of the model. */
  List<String> notes() {
    List<String> all = new ArrayList<>(notes);
    if (!lostSettings.isEmpty()) {
      all.add(
          "these settings count only in training, and are left out: "
              + String.join(", ", lostSettings));
    }
    return List.copyOf(all);
  }
}
