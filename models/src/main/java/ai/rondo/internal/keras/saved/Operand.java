package ai.rondo.internal.keras.saved;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One argument of a call, as the file describes it.
 *
 * @param sources the tensors in it, in the order in which Keras flattens lists and dicts. A None
 *     among them is null, as in a list of masks
 */
public record Operand(JsonElement json, List<@Nullable Source> sources) {
  /**
   * One result of one call of a layer. Both are counted from 0, except as {@link Topology} says.
   */
  public record Source(String layer, int call, int tensor) {
    /** Returns the first result of the same call, which stands for that call. */
    public Source first() {
      return new Source(layer, call, 0);
    }
  }

  /** What Keras 2 writes in place of a layer's name, before a number among the tensors. */
  public static final String CONSTANT = "_CONSTANT_VALUE";

  public static Operand of(JsonElement json) {
    List<@Nullable Source> sources = new ArrayList<>();
    collect(json, sources);
    return new Operand(json, sources);
  }

  public static Operand of(Source source) {
    return new Operand(JsonNull.INSTANCE, Collections.singletonList(source));
  }

  /** Returns the keys of a dict, in the order of their tensors, and none for anything else. */
  public List<String> keys() {
    return json instanceof JsonObject dict && !dict.has("class_name")
        ? dict.keySet().stream().sorted().toList()
        : List.of();
  }

  /** Returns whether this is a list of a layer's name, a call, a tensor and perhaps keywords. */
  static boolean isSource(List<JsonElement> items) {
    return items.size() >= 3
        && !Json.text(items.get(0)).isEmpty()
        && Json.whole(items.get(1)).isPresent()
        && Json.number(items.get(2)).isPresent();
  }

  private static void collect(JsonElement json, List<@Nullable Source> sources) {
    List<JsonElement> items = Json.list(json);
    if (json.isJsonNull()) {
      sources.add(null);
    } else if (isSource(items) && !Json.text(items.get(0)).equals(CONSTANT)) {
      int call = Json.whole(items.get(1)).orElseThrow();
      sources.add(new Source(Json.text(items.get(0)), call, Json.whole(items.get(2)).orElse(-1)));
    } else if (Json.className(json).equals("__keras_tensor__")) {
      collect(new Config(json).get("keras_history"), sources);
    } else if (json instanceof JsonObject dict && !dict.has("class_name")) {
      new TreeMap<>(dict.asMap()).values().forEach(item -> collect(item, sources));
    } else if (!isSource(items)) {
      items.forEach(item -> collect(item, sources));
    }
  }
}
