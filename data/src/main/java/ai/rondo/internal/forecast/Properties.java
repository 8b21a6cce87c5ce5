package ai.rondo.internal.forecast;

import ai.rondo.data.Windowing;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The metadata of a forecasting model. Released models hold it, so changing the meaning of an entry
 * needs a new version. An optional entry does not, since readers skip what they don't know.
 */
public final class Properties {
  private static final String PREFIX = "rondo.forecast.";
  private static final String VERSION = "1";
  private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();

  private Properties() {}

  static Map<String, String> write(Windowing windowing) {
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put(PREFIX + "version", VERSION);
    properties.put(PREFIX + "columns", JSON.toJson(windowing.columns().toArray()));
    properties.put(PREFIX + "targets", JSON.toJson(windowing.targets().toArray()));
    properties.put(PREFIX + "window", Integer.toString(windowing.window()));
    properties.put(PREFIX + "horizon", Integer.toString(windowing.horizon()));
    if (!windowing.seriesColumn().isEmpty()) {
      properties.put(PREFIX + "series", windowing.seriesColumn());
    }
    if (windowing.season() > 0) {
      properties.put(PREFIX + "season", Integer.toString(windowing.season()));
    }
    return properties;
  }

  /** Returns the windowing, if the properties are those of a forecasting model. */
  public static Optional<Windowing> read(Map<String, String> properties) {
    String version = properties.get(PREFIX + "version");
    if (version == null) {
      return Optional.empty();
    }
    if (!version.equals(VERSION)) {
      throw new InvalidModelException(
          "the model's "
              + PREFIX
              + "version is \""
              + version
              + "\", expected "
              + VERSION
              + "; a later release of Rondo may read it");
    }
    try {
      return Optional.of(
          new Windowing(
              names(properties.getOrDefault(PREFIX + "columns", "")),
              names(properties.getOrDefault(PREFIX + "targets", "")),
              Integer.parseInt(properties.getOrDefault(PREFIX + "window", "")),
              Integer.parseInt(properties.getOrDefault(PREFIX + "horizon", "")),
              properties.getOrDefault(PREFIX + "series", ""),
              Integer.parseInt(properties.getOrDefault(PREFIX + "season", "0"))));
    } catch (JsonParseException | NumberFormatException | InvalidDataException e) {
      throw new InvalidModelException(
          "the model's metadata " + PREFIX + "* is damaged: " + e.getMessage(), e);
    }
  }

  private static List<String> names(String json) {
    String[] names = JSON.fromJson(json, String[].class);
    return names == null ? List.of() : Arrays.stream(names).map(String::valueOf).toList();
  }
}
