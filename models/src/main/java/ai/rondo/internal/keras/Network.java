package ai.rondo.internal.keras;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.internal.network.NetworkGraph;
import ai.rondo.tensor.ElementType;
import com.google.gson.JsonElement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes the layers of a Keras file, one after another, as an ONNX model. */
public final class Network extends Emitter {
  static final String INPUT_LAYER = "InputLayer";

  private static final int OPSET = 17;

  private final KerasFile file;
  private final List<String> types = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Set<String> lostSettings = new LinkedHashSet<>();
  private String previous = "";

  /** Starts on a file. */
  public Network(KerasFile file) {
    super(new GraphBuilder("network", OPSET));
    this.file = file;
  }

  /** Returns the model, with the input {@code input} and the output {@code output}. */
  public Model write() {
    Chain chain = Chain.of(file.model());
    List<Chain.Link> links = chain.links();
    Config first = links.get(0).layer();
    if (first.type().equals(INPUT_LAYER)) {
      finish(first);
      previous = first.name();
      links = links.subList(1, links.size());
    }
    boolean tokens = !links.isEmpty() && links.get(0).layer().type().equals("Embedding");
    Signal x = input(chain.inputShape(), tokens);
    for (Chain.Link link : links) {
      x = add(link, x);
    }
    file.finish();
    graph().output(x.arranged(Signal.BATCH_FIRST).wire(), declare("output", x.steps(), x.width()));
    if (!lostSettings.isEmpty()) {
      note(
          "these settings count only in training, and are left out: "
              + String.join(", ", lostSettings));
    }
    String description = "Keras " + file.version() + " model: " + String.join(", ", types);
    return NetworkGraph.described(graph().buildModel(), description, Map.of());
  }

  /** Returns what the user should know of the model that was written. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  private Signal input(List<JsonElement> shape, boolean tokens) {
    if (tokens && (shape.isEmpty() || shape.size() == 2)) {
      Wire wire = graph().input(ValueInfo.tensor("input", ElementType.INT64, "N", "T"));
      return new Signal(wire, Signal.TOKENS, 0, "T", null);
    }
    int width = shape.isEmpty() ? 0 : Json.whole(shape.get(shape.size() - 1)).orElse(0);
    if (tokens || width <= 0 || shape.size() < 2 || shape.size() > 3) {
      throw new UnsupportedModelException(
          "cannot import an input of the shape "
              + shape.stream().limit(8).map(Json::brief).toList()
              + ", expected [batch,steps] before an Embedding, and otherwise [batch,features] or"
              + " [batch,steps,features] with a known number of features");
    }
    String steps = shape.size() == 2 ? "" : "T";
    Wire wire = graph().input(declare("input", steps, width));
    return new Signal(
        wire, steps.isEmpty() ? Signal.VECTORS : Signal.BATCH_FIRST, width, steps, null);
  }

  /** Declares [N,steps,width], or [N,width] if the steps have no name. */
  private static ValueInfo declare(String name, String steps, int width) {
    String features = Integer.toString(width);
    return steps.isEmpty()
        ? ValueInfo.tensor(name, ElementType.FLOAT, "N", features)
        : ValueInfo.tensor(name, ElementType.FLOAT, "N", steps, features);
  }

  private Signal add(Chain.Link link, Signal x) {
    Config layer = link.layer();
    StepMask mask = x.mask();
    if (link.mask() != null && (mask == null || !mask.source().equals(link.mask()))) {
      throw layer.unsupported("it is called with another mask than Masking or Embedding gives it");
    }
    Variables weights = file.weights(layer);
    Signal y = new LayerWriter(this, layer, weights).write(x);
    weights.finish(layer);
    types.add(layer.type());
    previous = layer.name();
    return y;
  }

  boolean isKeras3() {
    return file.isKeras3();
  }

  /** Returns the mask that the current layer makes by comparing its input with a value. */
  StepMask mask(Wire skipped, float value) {
    return new StepMask(this, new Chain.MaskSource(previous, value), skipped);
  }

  Wire number(double value) {
    return scalar(value, ElementType.FLOAT);
  }

  void note(String text) {
    notes.add(text);
  }

  /** Refuses a layer that has a setting which nothing has honoured. */
  void finish(Config layer) {
    layer.finish(setting -> lostSettings.add(layer.name() + "." + setting));
  }
}
