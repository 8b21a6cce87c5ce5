package ai.rondo.internal.keras;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The layers of a Sequential model, or of a functional one in which each feeds the next.
 *
 * @param inputShape the input's shape with its batch axis, or nothing if the file lacks it
 * @param links the layers after the input
 */
record Chain(List<JsonElement> inputShape, List<Link> links) {
  /**
   * One layer of the chain.
   *
   * @param mask the mask that a functional model passes it by name, if any
   */
  record Link(Config layer, @Nullable MaskSource mask) {}

  /** A mask that hides the steps at which the input of a named layer has a value. */
  record MaskSource(String layerBefore, float value) {}

  static Chain of(JsonObject model) {
    String type = Json.text(model.get("class_name"));
    // Before Keras 2.2.3 the settings of a Sequential model are its list of layers.
    JsonElement settings = model.get("config");
    JsonObject named = settings instanceof JsonObject object ? object : new JsonObject();
    List<Config> layers =
        Json.list(named.has("layers") ? named.get("layers") : settings).stream()
            .map(Config::new)
            .toList();
    if (!List.of("Sequential", "Functional", "Model").contains(type)) {
      throw new UnsupportedModelException(
          "cannot import a model of the class \""
              + type
              + "\", whose code is not in the file; expected a Sequential or functional model");
    }
    if (layers.isEmpty()) {
      throw new InvalidDataException("the model has no layers");
    }
    refuseUnknown(layers, !type.equals("Sequential"));
    List<Link> links =
        type.equals("Sequential")
            ? layers.stream().map(layer -> new Link(layer, null)).toList()
            : new Wiring(layers).follow(named);
    Config first = links.get(0).layer();
    JsonElement shape = first.get(first.has("batch_shape") ? "batch_shape" : "batch_input_shape");
    return new Chain(Json.list(shape.isJsonNull() ? named.get("build_input_shape") : shape), links);
  }

  /**
   * Refuses all unsupported layers in one message. This precedes the check of the wiring, whose
   * error would hide the real cause.
   */
  private static void refuseUnknown(List<Config> layers, boolean functional) {
    String unknown =
        layers.stream()
            .filter(layer -> !LayerWriter.isKnown(layer.type()))
            .filter(layer -> !(functional && isMasking(layer)))
            .map(Config::toString)
            .collect(Collectors.joining(", "));
    if (!unknown.isEmpty()) {
      throw new UnsupportedModelException(
          "cannot import "
              + unknown
              + "; the layers that can be imported are "
              + LayerWriter.names());
    }
  }

  /** Keras 3 spells out the masks of a functional model with these two operations. */
  private static boolean isMasking(Config layer) {
    return layer.type().equals("NotEqual") || layer.type().equals("Any");
  }
}
