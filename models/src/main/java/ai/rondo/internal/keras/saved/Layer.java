package ai.rondo.internal.keras.saved;

import com.google.gson.JsonElement;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A layer, a cell or a model of a file, with the layers inside it. */
public final class Layer {
  private final Config settings;
  private final List<Layer> parts;
  private List<String> weights = List.of();

  Layer(Config settings) {
    this.settings = settings;
    this.parts = partsOf(settings).stream().map(Layer::new).toList();
  }

  private static List<Config> partsOf(Config layer) {
    if (layer.isModel()) {
      return Json.list(layer.get("layers")).stream().map(Config::new).toList();
    }
    return switch (layer.type()) {
      case "TimeDistributed" -> List.of(layer.inner(layer.get("layer"), ""));
      case "RNN" -> List.of(layer.inner(layer.get("cell"), ""));
      case "StackedRNNCells" -> {
        List<JsonElement> cells = Json.list(layer.get("cells"));
        yield IntStream.range(0, cells.size())
            .mapToObj(i -> layer.inner(cells.get(i), "." + i))
            .toList();
      }
      case "Bidirectional" ->
          List.of(
              layer.inner(layer.get("layer"), ""),
              layer.inner(
                  layer.get(layer.has("backward_layer") ? "backward_layer" : "layer"),
                  ".backward"));
      default -> List.of();
    };
  }

  public Config settings() {
    return settings;
  }

  public String type() {
    return settings.type();
  }

  /**
   * Returns a model's layers, a wrapper's layer, both directions or the cells, in Keras's order.
   */
  public List<Layer> parts() {
    return parts;
  }

  /** Returns this layer and those inside it, at any depth. */
  public Stream<Layer> all() {
    return Stream.concat(Stream.of(this), parts.stream().flatMap(Layer::all));
  }

  /** Returns the paths of its own weights in the file, in the order in which Keras makes them. */
  public List<String> weights() {
    return weights;
  }

  void setWeights(List<String> paths) {
    weights = List.copyOf(paths);
  }

  @Override
  public String toString() {
    return settings.toString();
  }
}
