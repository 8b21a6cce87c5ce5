package ai.rondo.internal.forecast;

import ai.rondo.data.Windowing;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The metadata of a forecasting model. Released models hold it, so changing the meaning of an entry
 * needs a new version. An optional entry does not, since readers skip what they don't know.
 */
public enum Properties {
  /** Those of a model from {@link ScaleFreeNetwork}, which is built around its windowing. */
  BUILT("rondo.forecast."),

  /** Those of any other model, which say what it was last trained on. */
  TRAINED("rondo.series.");

  private static final String VERSION = "1";
  private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();

  private final String prefix;

  Properties(String prefix) {
    this.prefix = prefix;
  }

  /** Returns a model whose metadata has a windowing, in place of any earlier one. */
  public Model recordIn(Model model, Windowing windowing) {
    Map<String, String> properties = new LinkedHashMap<>(model.metadata().properties());
    properties.keySet().removeIf(key -> key.startsWith(prefix));
    properties.putAll(write(windowing));
    return with(model, properties);
  }

  /** Returns a model whose metadata has the time from one row to the next. */
  public static Model withSpacing(Model model, Duration spacing) {
    Map<String, String> properties = new LinkedHashMap<>(model.metadata().properties());
    properties.put(BUILT.prefix + "spacing", spacing.toString());
    return with(model, properties);
  }

  /** Returns what {@link #withSpacing} left in a model. */
  public static Optional<Duration> spacing(Model model) {
    try {
      return Optional.ofNullable(model.metadata().properties().get(BUILT.prefix + "spacing"))
          .map(Duration::parse);
    } catch (DateTimeParseException e) {
      throw BUILT.damaged(e);
    }
  }

  private static Model with(Model model, Map<String, String> properties) {
    Metadata old = model.metadata();
    return model.withMetadata(
        new Metadata(old.producerName(), old.producerVersion(), old.description(), properties));
  }

  Map<String, String> write(Windowing windowing) {
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put(prefix + "version", VERSION);
    properties.put(prefix + "columns", JSON.toJson(windowing.columns().toArray()));
    properties.put(prefix + "targets", JSON.toJson(windowing.targets().toArray()));
    properties.put(prefix + "window", Integer.toString(windowing.window()));
    properties.put(prefix + "horizon", Integer.toString(windowing.horizon()));
    if (!windowing.seriesColumn().isEmpty()) {
      properties.put(prefix + "series", windowing.seriesColumn());
    }
    if (windowing.season() > 0) {
      properties.put(prefix + "season", Integer.toString(windowing.season()));
    }
    return properties;
  }

  /** Returns the windowing, if the properties hold one of this kind. */
  public Optional<Windowing> read(Map<String, String> properties) {
    String version = properties.get(prefix + "version");
    if (version == null) {
      return Optional.empty();
    }
    if (!version.equals(VERSION)) {
      throw new InvalidModelException(
          "the model's "
              + prefix
              + "version is \""
              + version
              + "\", expected "
              + VERSION
              + "; a later release of Rondo may read it");
    }
    try {
      return Optional.of(
          new Windowing(
              names(properties.getOrDefault(prefix + "columns", "")),
              names(properties.getOrDefault(prefix + "targets", "")),
              Integer.parseInt(properties.getOrDefault(prefix + "window", "")),
              Integer.parseInt(properties.getOrDefault(prefix + "horizon", "")),
              properties.getOrDefault(prefix + "series", ""),
              Integer.parseInt(properties.getOrDefault(prefix + "season", "0"))));
    } catch (JsonParseException | NumberFormatException | InvalidDataException e) {
      throw damaged(e);
    }
  }

  private InvalidModelException damaged(RuntimeException cause) {
    return new InvalidModelException(
        "the model's metadata " + prefix + "* is damaged: " + cause.getMessage(), cause);
  }

  private static List<String> names(String json) {
    String[] names = JSON.fromJson(json, String[].class);
    return names == null ? List.of() : Arrays.stream(names).map(String::valueOf).toList();
  }
}
