package ai.rondo.internal.keras;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Follows a functional model from its output back to its input. */
final class Wiring {
  /**
   * One call of a layer.
   *
   * @param arguments a tensor first, and then whatever else is given by position
   */
  private record Call(List<JsonElement> arguments, JsonObject keywords) {}

  private final Map<String, Config> layers = new HashMap<>();

  Wiring(List<Config> all) {
    all.forEach(layer -> layers.put(layer.name(), layer));
  }

  /** Returns the layers on the way, first to last. */
  List<Chain.Link> follow(JsonObject model) {
    Config input = end(model, "input");
    List<Chain.Link> links = new ArrayList<>();
    for (Config layer = end(model, "output"); !layer.equals(input); ) {
      if (links.size() == layers.size()) {
        throw new InvalidDataException("the model's layers form a cycle");
      }
      Call call = call(layer, 1);
      links.add(new Chain.Link(layer, mask(layer, call.keywords)));
      layer = producer(layer, call.arguments.get(0));
    }
    links.add(new Chain.Link(input, null));
    Collections.reverse(links);
    return links;
  }

  /**
   * The model's input or output is a reference (layer, call, tensor), or a list or dict of them.
   */
  private Config end(JsonObject model, String side) {
    JsonElement ends = model.get(side + "_layers");
    List<JsonElement> items =
        ends instanceof JsonObject byName ? List.copyOf(byName.asMap().values()) : Json.list(ends);
    List<JsonElement> reference = items.size() == 1 ? Json.list(items.get(0)) : items;
    Config layer = reference.isEmpty() ? null : layers.get(Json.text(reference.get(0)));
    if (layer == null) {
      throw new UnsupportedModelException(
          "cannot import a model with the " + side + "s " + Json.brief(ends) + ", expected one");
    }
    return layer;
  }

  private static Call call(Config layer, int arguments) {
    if (layer.calls().size() != 1) {
      throw layer.unsupported("it is called " + layer.calls().size() + " times, expected once");
    }
    JsonElement node = layer.calls().get(0);
    Call call;
    if (node instanceof JsonObject keras3) {
      call = new Call(Json.list(keras3.get("args")), Json.object(keras3.get("kwargs")));
    } else {
      // Keras 2 lists a reference for each input, and appends the keywords to it.
      List<JsonElement> inputs = Json.list(node);
      List<JsonElement> first = inputs.isEmpty() ? List.of() : Json.list(inputs.get(0));
      call = new Call(inputs, first.size() > 3 ? Json.object(first.get(3)) : new JsonObject());
    }
    if (call.arguments.size() != arguments) {
      throw layer.unsupported("it has " + call.arguments.size() + " inputs, expected " + arguments);
    }
    return call;
  }

  private Config producer(Config reader, JsonElement tensor) {
    List<JsonElement> reference =
        Json.list(tensor.isJsonObject() ? new Config(tensor).get("keras_history") : tensor);
    Config layer = reference.isEmpty() ? null : layers.get(Json.text(reference.get(0)));
    if (layer == null) {
      throw reader.unsupported("its input is " + Json.brief(tensor) + ", expected one tensor");
    }
    return layer;
  }

  /** Returns the mask among a call's keywords, and refuses any other that is on. */
  private Chain.@Nullable MaskSource mask(Config layer, JsonObject keywords) {
    for (String keyword : keywords.keySet()) {
      JsonElement value = Objects.requireNonNull(keywords.get(keyword));
      if (!keyword.equals("mask") && !Json.isOff(value)) {
        throw layer.unsupported("it is called with " + keyword + "=" + Json.brief(value));
      }
    }
    if (!keywords.has("mask") || keywords.get("mask").isJsonNull()) {
      return null;
    }
    Config step = producer(layer, Objects.requireNonNull(keywords.get("mask")));
    if (step.type().equals("Any") && step.only("axis").orElse(0) == -1) {
      step = producer(step, call(step, 1).arguments.get(0));
    }
    if (!step.type().equals("NotEqual")) {
      throw layer.unsupported("it is called with a mask from " + step);
    }
    List<JsonElement> compared = call(step, 2).arguments;
    double value =
        Json.number(compared.get(1))
            .orElseThrow(() -> layer.unsupported("it is called with a mask of its own"));
    return new Chain.MaskSource(producer(step, compared.get(0)).name(), (float) value);
  }
}
