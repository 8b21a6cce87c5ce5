package ai.rondo.internal.keras.saved;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.tensor.Shapes;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The class and the settings of one layer. It records which settings the importer has read. A
 * setting that is switched on but was never read is unsupported, and is refused.
 */
public final class Config {
  /** These change neither what a layer computes nor what it learns. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "name|\\w+_initializer|unit_forget_bias|seed|unroll|implementation|use_cudnn|momentum"
              + "|renorm_momentum|synchronized|input_length|input_dim|batch_input_shape|autocast"
              + "|batch_shape|build_input_shape|(query|key|value)_shape");

  /** These settings affect only training, so the import leaves them out with a note. */
  private static final Pattern TRAINING =
      Pattern.compile("\\w+_(regularizer|constraint)|(recurrent_)?dropout|noise_shape");

  private static final Pattern FLOATING = Pattern.compile("(mixed_)?b?float(16|32|64)");

  private final JsonObject entry;
  private final JsonObject settings;
  private final @Nullable Config wrapper;
  private final String suffix;
  private final Set<String> read = new HashSet<>();

  /** Takes an object with a {@code class_name} and a {@code config}. */
  Config(JsonElement json) {
    this(json, null, "");
  }

  private Config(JsonElement json, @Nullable Config wrapper, String suffix) {
    this.wrapper = wrapper;
    this.suffix = suffix;
    entry = Json.object(json);
    JsonElement given = entry.get("config");
    // Before Keras 2.2.3 the settings of a Sequential model are its list of layers.
    settings = given instanceof JsonArray ? new JsonObject() : Json.object(given);
    if (given instanceof JsonArray) {
      settings.add("layers", given);
    }
  }

  /**
   * Returns the class's name. A user's own class is prefixed with its module, so that it is never
   * taken for a built-in one.
   */
  public String type() {
    String name = Json.text(entry.get("class_name"));
    String module = Json.text(entry.get("module"));
    boolean own = entry.has("module") && !module.matches("(?s)(tf_)?keras(\\..*)?");
    return own ? (module.isEmpty() ? "custom" : module) + "." + name : name;
  }

  public boolean isModel() {
    return List.of("Sequential", "Functional", "Model").contains(type());
  }

  /** Returns a layer or cell that this one wraps. It has the wrapper's name and a suffix. */
  Config inner(JsonElement json, String suffix) {
    return new Config(json, this, suffix);
  }

  public String name() {
    if (wrapper != null) {
      return wrapper.name() + suffix;
    }
    return Json.text(entry.has("name") ? entry.get("name") : settings.get("name"));
  }

  /** Returns how a functional model calls the layer. */
  List<JsonElement> calls() {
    return Json.list(entry.get("inbound_nodes"));
  }

  /** Returns a setting, which is JSON's null if it is missing. */
  public JsonElement get(String key) {
    read.add(key);
    return peek(key);
  }

  /** Returns a setting without counting it as honoured. */
  public JsonElement peek(String key) {
    return settings.has(key) ? settings.get(key) : JsonNull.INSTANCE;
  }

  public boolean has(String key) {
    return !get(key).isJsonNull();
  }

  public boolean flag(String key, boolean fallback) {
    return has(key) ? primitive(key, JsonPrimitive::isBoolean).getAsBoolean() : fallback;
  }

  public String text(String key, String fallback) {
    return has(key) ? primitive(key, JsonPrimitive::isString).getAsString() : fallback;
  }

  public float number(String key, float fallback) {
    return has(key) ? (float) Json.number(get(key)).orElseThrow(() -> refusal(key)) : fallback;
  }

  /** Returns a size of at least 1, which may be written as a list of one. */
  public int size(String key) {
    return sizes(key, 1)[0];
  }

  public int size(String key, int fallback) {
    return has(key) ? size(key) : fallback;
  }

  /** Returns sizes of at least 1. A single number stands for all of them. */
  public int[] sizes(String key, int count) {
    List<Integer> sizes = Json.wholes(get(key));
    if ((sizes.size() != 1 && sizes.size() != count)
        || Collections.min(sizes) < 1
        || Collections.max(sizes) > Shapes.MAX_SIZE) {
      throw refusal(key);
    }
    return IntStream.range(0, count).map(i -> sizes.get(i % sizes.size())).toArray();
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
  public void finish(Consumer<String> lost) {
    JsonElement policy = get("dtype");
    String type = Json.text(policy.isJsonObject() ? new Config(policy).get("name") : policy);
    // A dtype policy that several layers share may be spelled out in only one of them. An input of
    // tokens has an integer dtype, and a mask has bool.
    if (!type.isEmpty() && !type.matches("u?int\\d+|bool") && !FLOATING.matcher(type).matches()) {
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
  public UnsupportedModelException refusal(String key) {
    return unsupported(key + "=" + Json.brief(get(key)) + " is not supported");
  }

  /** Returns the exception for a layer that cannot be imported. */
  public UnsupportedModelException unsupported(String reason) {
    return new UnsupportedModelException("cannot import " + this + ": " + reason);
  }

  /** Returns the exception for a layer that contradicts the rest of its file. */
  public InvalidDataException invalid(String reason) {
    return new InvalidDataException(this + ": " + reason);
  }

  @Override
  public String toString() {
    return wrapper == null ? type() + " \"" + name() + "\"" : type() + " in " + wrapper;
  }
}
