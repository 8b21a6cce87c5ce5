package ai.rondo.internal.keras;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.weights.Allowance;
import ai.rondo.internal.weights.Archive;
import ai.rondo.internal.weights.FileKind;
import ai.rondo.internal.weights.Hdf5File;
import com.google.gson.JsonObject;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** A saved model in either format: its description, and where each layer's weights are. */
public final class KerasFile {
  /** The group of an .h5 file that holds the layers' weights, under the layers' names. */
  private static final String BY_NAME = "model_weights/";

  /**
   * The groups of a .keras file that hold the weights, under the layers' class names. Keras 2.12
   * and 2.13 use the second group.
   */
  private static final List<String> BY_CLASS =
      List.of("layers/", "_layer_checkpoint_dependencies/");

  /** The state of optimisers, metrics and random numbers is no part of the network. */
  private static final Pattern TRAINING_STATE =
      Pattern.compile("^[^/]*(optimizer|metrics|loss)|(seed|random)_generator");

  private final String version;
  private final JsonObject model;
  private final Hdf5File arrays;
  private final boolean byClass;
  private final Set<String> unclaimed = new TreeSet<>();
  private final Map<String, Integer> classCounts = new HashMap<>();

  private KerasFile(Path path, String version, String model, Hdf5File arrays, boolean byClass) {
    if (!version.startsWith("2.") && !version.startsWith("3.")) {
      throw new UnsupportedModelException(
          path + " was saved by Keras version \"" + version + "\", expected Keras 2 or 3");
    }
    this.version = version;
    this.model = Json.parse("the description of the model in " + path, model);
    this.arrays = arrays;
    this.byClass = byClass;
    arrays.arrays().stream().filter(TRAINING_STATE.asPredicate().negate()).forEach(unclaimed::add);
  }

  /** Reads a file, which may take {@code maxBytes} of memory together with its weights. */
  public static KerasFile read(Path path, long maxBytes) {
    Allowance memory = new Allowance(maxBytes);
    FileKind kind = FileKind.of(path);
    if (kind == FileKind.HDF5) {
      return ofHdf5(path, Hdf5File.read(path, memory));
    }
    if (kind != FileKind.KERAS_ARCHIVE) {
      throw FileKind.unexpected(path, "a .keras or .h5 file");
    }
    try (Archive archive = Archive.open(path, memory)) {
      JsonObject metadata = Json.parse("the metadata of " + path, text(archive, "metadata.json"));
      return new KerasFile(
          path,
          Json.text(metadata.get("keras_version")),
          text(archive, "config.json"),
          new Hdf5File("model.weights.h5 in " + path, archive.read("model.weights.h5"), memory),
          true);
    }
  }

  private static KerasFile ofHdf5(Path path, Hdf5File file) {
    List<String> model = file.texts("", "model_config");
    if (model.size() != 1) {
      throw new InvalidDataException(
          path
              + " does not describe a model, as with a file from save_weights. Save the whole"
              + " model, in Python:\nmodel.save(\"model.keras\")");
    }
    String version = file.texts("", "keras_version").stream().findFirst().orElse("");
    return new KerasFile(path, version, model.get(0), file, false);
  }

  private static String text(Archive archive, String entry) {
    return new String(archive.read(entry), StandardCharsets.UTF_8);
  }

  String version() {
    return version;
  }

  boolean isKeras3() {
    return version.startsWith("3.");
  }

  JsonObject model() {
    return model;
  }

  /** Returns a layer's weights. Each layer must be asked for once, in the model's order. */
  Variables weights(Config layer) {
    List<String> paths = byClass ? pathsByClass(layer) : pathsByName(layer);
    paths.forEach(unclaimed::remove);
    return new Variables(arrays, paths);
  }

  private List<String> pathsByName(Config layer) {
    String group = BY_NAME + layer.name();
    return arrays.texts(group, "weight_names").stream()
        .map(name -> group + "/" + name)
        .filter(TRAINING_STATE.asPredicate().negate())
        .toList();
  }

  /** The layers of a class are numbered from the second on: gru, gru_1, gru_2. */
  private List<String> pathsByClass(Config layer) {
    String type = layer.type().replaceAll("([a-z])([A-Z])", "$1_$2").toLowerCase(Locale.ROOT);
    int earlier = classCounts.merge(type, 1, Integer::sum) - 1;
    String group = (earlier == 0 ? type : type + "_" + earlier) + "/";
    return unclaimed.stream()
        .filter(path -> BY_CLASS.stream().anyMatch(root -> path.startsWith(root + group)))
        .sorted(Comparator.comparing(path -> path.contains("/backward_layer/")))
        .toList();
  }

  /** Refuses a file with weights that belong to none of the layers that were asked for. */
  void finish() {
    if (!unclaimed.isEmpty()) {
      throw new UnsupportedModelException(
          "cannot import \"" + unclaimed.iterator().next() + "\": it belongs to no layer");
    }
  }
}
