package ai.rondo.internal.keras;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The class and the settings of one layer. It records which settings the importer has read. A
 * setting that is switched on but was never read is unsupported, and is refused.
 */
final class Config {
  /** These change neither what a layer computes nor what it learns. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "name|\\w+_initializer|unit_forget_bias|seed|unroll|implementation|use_cudnn|momentum"
              + "|renorm_momentum|synchronized|input_length|input_dim|batch_input_shape|autocast");

  /** These settings affect only training, so the import leaves them out with a note. */
  private static final Pattern TRAINING =
      Pattern.compile("\\w+_(regularizer|constraint)|(recurrent_)?dropout|noise_shape");

  private static final Pattern FLOATING = Pattern.compile("(mixed_)?b?float(16|32|64)");

  private final JsonObject entry;
  private final JsonObject settings;
  private final @Nullable Config wrapper;
  private final Set<String> read = new HashSet<>();

  /** Takes an object with a {@code class_name} and a {@code config}. */
  Config(JsonElement json) {
    this(json, null);
  }

  private Config(JsonElement json, @Nullable Config wrapper) {
    this.wrapper = wrapper;
    entry = Json.object(json);
    settings = Json.object(entry.get("config"));
  }

  /**
   * Returns the class's name. A user's own class is prefixed with its module, so that it is never
   * taken for a built-in one.
   */
  String type() {
    String name = Json.text(entry.get("class_name"));
    String module = Json.text(entry.get("module"));
    boolean own = entry.has("module") && !module.matches("(?s)(tf_)?keras(\\..*)?");
    return own ? (module.isEmpty() ? "custom" : module) + "." + name : name;
  }

  /** Returns the layer that this wrapper holds under a key. It takes the wrapper's name. */
  Config inner(String key) {
    return new Config(get(key), this);
  }

  boolean isWrapped() {
    return wrapper != null;
  }

  String name() {
    if (wrapper != null) {
      return wrapper.name();
    }
    return Json.text(entry.has("name") ? entry.get("name") : settings.get("name"));
  }

  /** Returns how a functional model calls the layer. */
  List<JsonElement> calls() {
    return Json.list(entry.get("inbound_nodes"));
  }

  /** Returns a setting, which is JSON's null if it is missing. */
  JsonElement get(String key) {
    read.add(key);
    return settings.has(key) ? settings.get(key) : JsonNull.INSTANCE;
  }

  boolean has(String key) {
    return !get(key).isJsonNull();
  }

  boolean flag(String key, boolean fallback) {
    return has(key) ? primitive(key, JsonPrimitive::isBoolean).getAsBoolean() : fallback;
  }

  String text(String key, String fallback) {
    return has(key) ? primitive(key, JsonPrimitive::isString).getAsString() : fallback;
  }

  float number(String key, float fallback) {
    return has(key) ? (float) Json.number(get(key)).orElseThrow(() -> refusal(key)) : fallback;
  }

  /** Returns a size of at least 1, which may be written as a list of one. */
  int size(String key) {
    return only(key).filter(size -> size > 0).orElseThrow(() -> refusal(key));
  }

  int size(String key, int fallback) {
    return has(key) ? size(key) : fallback;
  }

  /** Returns a whole number, which may be written as a list of one. */
  Optional<Integer> only(String key) {
    List<JsonElement> items = Json.list(get(key));
    return Json.whole(items.size() == 1 ? items.get(0) : get(key));
  }

  private JsonPrimitive primitive(String key, Predicate<JsonPrimitive> fits) {
    if (get(key) instanceof JsonPrimitive value && fits.test(value)) {
      return value;
    }
    throw refusal(key);
  }

  /**
   * Refuses any setting that is switched on but was never read, and reports the training settings
   * that the import leaves out.
   */
  void finish(Consumer<String> lost) {
    JsonElement policy = get("dtype");
    String type = Json.text(policy.isJsonObject() ? new Config(policy).get("name") : policy);
    // A dtype policy that several layers share may be spelled out in only one of them. An input of
    // tokens has an integer dtype.
    if (!type.isEmpty() && !type.matches("u?int\\d+") && !FLOATING.matcher(type).matches()) {
      throw unsupported("its dtype " + type + " is not supported");
    }
    if (!flag("trainable", true)) {
      lost.accept("trainable=False");
    }
    for (Map.Entry<String, JsonElement> setting : settings.entrySet()) {
      String key = setting.getKey();
      if (read.contains(key) || Json.isOff(setting.getValue()) || HARMLESS.matcher(key).matches()) {
        continue;
      }
      if (!TRAINING.matcher(key).matches()) {
        throw refusal(key);
      }
      lost.accept(key);
    }
  }

  /** Returns the exception for a setting whose value cannot be imported. */
  UnsupportedModelException refusal(String key) {
    return unsupported(key + "=" + Json.brief(get(key)) + " is not supported");
  }

  /** Returns the exception for a layer that cannot be imported. */
  UnsupportedModelException unsupported(String reason) {
    return new UnsupportedModelException("cannot import " + this + ": " + reason);
  }

  /** Returns the exception for a layer that contradicts the rest of its file. */
  InvalidDataException invalid(String reason) {
    return new InvalidDataException(this + ": " + reason);
  }

  @Override
  public String toString() {
    return wrapper == null ? type() + " \"" + name() + "\"" : type() + " in " + wrapper;
  }
}
