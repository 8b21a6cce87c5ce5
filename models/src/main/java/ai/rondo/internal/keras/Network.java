package ai.rondo.internal.keras;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.google.gson.JsonElement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Writes the layers of a Keras file, one after another, as an ONNX model. */
public final class Network {
  static final String INPUT_LAYER = "InputLayer";

  private static final int OPSET = 17;

  private final GraphBuilder builder = new GraphBuilder("network", OPSET);
  private final Emitter ops = new Emitter(builder);
  private final KerasFile file;
  private final Activations activations;
  private final List<String> types = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final Set<String> lostSettings = new LinkedHashSet<>();
  private String previous = "";

  /** Starts on a file. */
  public Network(KerasFile file) {
    this.file = file;
    this.activations = new Activations(ops, file.isKeras3());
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
    String width = Integer.toString(x.width());
    builder.output(
        x.arranged(Signal.BATCH_FIRST).wire(),
        x.isSequence()
            ? ValueInfo.tensor("output", ElementType.FLOAT, "N", x.steps(), width)
            : ValueInfo.tensor("output", ElementType.FLOAT, "N", width));
    if (!lostSettings.isEmpty()) {
      note(
          "these settings count only in training, and are left out: "
              + String.join(", ", lostSettings));
    }
    return builder.buildModel();
  }

  /** Returns the classes of the layers that were written. */
  public List<String> types() {
    return List.copyOf(types);
  }

  /** Returns what the user should know of the model that was written. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  private Signal input(List<JsonElement> shape, boolean tokens) {
    if (tokens && (shape.isEmpty() || shape.size() == 2)) {
      Wire wire = builder.input(ValueInfo.tensor("input", ElementType.INT64, "N", "T"));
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
    String features = Integer.toString(width);
    if (shape.size() == 2) {
      return Signal.vectors(
          builder.input(ValueInfo.tensor("input", ElementType.FLOAT, "N", features)), width);
    }
    Wire wire = builder.input(ValueInfo.tensor("input", ElementType.FLOAT, "N", "T", features));
    return new Signal(wire, Signal.BATCH_FIRST, width, "T", null);
  }

  private Signal add(Chain.Link link, Signal x) {
    Config layer = link.layer();
    StepMask mask = x.mask();
    if (link.mask() != null && (mask == null || !mask.source().equals(link.mask()))) {
      throw layer.unsupported("it is called with another mask than Masking or Embedding gives it");
    }
    Variables weights = file.weights(layer);
    Signal y = Layers.apply(this, layer, weights, x);
    weights.finish(layer);
    types.add(layer.type());
    previous = layer.name();
    return y;
  }

  GraphBuilder builder() {
    return builder;
  }

  Emitter ops() {
    return ops;
  }

  Activations activations() {
    return activations;
  }

  boolean isKeras3() {
    return file.isKeras3();
  }

  /** Returns the mask that the current layer makes by comparing its input with a value. */
  StepMask mask(Wire skipped, float value) {
    return new StepMask(ops, new Chain.MaskSource(previous, value), skipped);
  }

  /** Adds a layer's next weight as it is. */
  Wire weight(Config layer, String name, Variables weights, long... shape) {
    return weight(layer, name, weights.next(layer, name, shape));
  }

  Wire weight(Config layer, String name, Tensor values) {
    return builder.constant(layer.name() + "." + name, values);
  }

  Wire number(float value) {
    return ops.scalar(value, ElementType.FLOAT);
  }

  void note(String text) {
    notes.add(text);
  }

  /** Refuses a layer that has a setting which nothing has honoured. */
  void finish(Config layer) {
    layer.finish(setting -> lostSettings.add(layer.name() + "." + setting));
  }
}
