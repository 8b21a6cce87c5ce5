package ai.rondo.internal.keras;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Json;
import ai.rondo.tensor.ElementType;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.Map;

/** Takes {@code x[...]} with numbers, slices and an ellipsis. The batch must stay whole. */
final class Indexing {
  private final Call call;
  private final JsonElement key;

  private Indexing(Call call) {
    this.call = call;
    this.key = call.argument("1", "slice_spec").json();
  }

  static Signal apply(Call call) {
    Indexing indexing = new Indexing(call);
    List<JsonElement> items = Json.list(indexing.key);
    if (items.isEmpty()) {
      throw indexing.refusal();
    }
    Signal x = call.tensor();
    int axis = 0;
    for (int i = 0; i < items.size(); i++) {
      JsonElement item = items.get(i);
      if (Json.className(item).equals("__ellipsis__")) {
        axis = Math.max(axis, x.rank() - (items.size() - 1 - i));
      } else if (axis >= x.rank()) {
        throw indexing.refusal();
      } else if (Json.whole(item).isPresent()) {
        x = indexing.select(x, axis, Json.whole(item).orElseThrow());
      } else {
        x = indexing.slice(x, axis++, item);
      }
    }
    return x.with(x.wire());
  }

  private Signal select(Signal x, int axis, int index) {
    Dim dim = x.dim(axis);
    if (axis == 0 || (dim.isKnown() && (index >= dim.size() || index < -dim.size()))) {
      throw refusal();
    }
    Map<String, Attribute> along = Map.of("axis", Attribute.of(x.position(axis)));
    Wire position = call.network.scalar(index, ElementType.INT64);
    return x.without(x.wire().apply("Gather", along, position), List.of(axis));
  }

  /** Keras 2 saves the bounds of a slice bare, and Keras 3 as the settings of an object. */
  private Signal slice(Signal x, int axis, JsonElement item) {
    JsonElement slice =
        Json.className(item).equals("__slice__") ? Json.object(item).get("config") : item;
    if (!(slice instanceof JsonObject bounds)) {
      throw refusal();
    }
    long step = bound(bounds, "step", 1);
    long start = bound(bounds, "start", step > 0 ? 0 : -1);
    long end = bound(bounds, "stop", step > 0 ? Long.MAX_VALUE : Long.MIN_VALUE);
    if (start == 0 && end == Long.MAX_VALUE && step == 1) {
      return x;
    }
    if (axis == 0 || step == 0) {
      throw refusal();
    }
    if (axis == 1) {
      call.network.statefulness().restarts(call.settings);
    }
    return ShapeLayers.slice(call, x, axis, start, end, (int) step);
  }

  private long bound(JsonObject bounds, String name, long fallback) {
    JsonElement value = bounds.get(name);
    return value instanceof JsonNull ? fallback : Json.whole(value).orElseThrow(this::refusal);
  }

  private UnsupportedModelException refusal() {
    return call.settings.unsupported("it takes the index " + Json.brief(key));
  }
}
