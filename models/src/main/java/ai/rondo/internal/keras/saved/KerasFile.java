package ai.rondo.internal.keras.saved;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.weights.Allowance;
import ai.rondo.internal.weights.Archive;
import ai.rondo.internal.weights.FileKind;
import ai.rondo.internal.weights.Hdf5File;
import ai.rondo.tensor.Tensor;
import com.google.gson.JsonObject;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A saved model in either format: its layers, and their weights. */
public final class KerasFile {
  /** The group of an .h5 file that holds the layers' weights, under the layers' names. */
  private static final String BY_NAME = "model_weights/";

  /** The state of optimisers, metrics and random numbers is no part of the network. */
  private static final Predicate<String> IN_NETWORK =
      Pattern.compile("^[^/]*(optimizer|metrics|loss)|(seed|random)_generator")
          .asPredicate()
          .negate();

  private final Saver saver;
  private final Layer model;
  private final Hdf5File arrays;
  private final boolean byClass;
  private final Map<String, Tensor> read = new HashMap<>();

  private KerasFile(Path path, Saver saver, String description, Hdf5File arrays, boolean byClass) {
    this.saver = saver;
    this.arrays = arrays;
    this.model = modelOf(Json.parse("the description of the model in " + path, description));
    this.byClass = byClass;
  }

  /** Gives each layer its weights, and refuses a file with weights that belong to none. */
  public void assignWeights() {
    Set<String> unclaimed = new TreeSet<>(arrays.arrays().stream().filter(IN_NETWORK).toList());
    if (byClass) {
      new WeightGroups(unclaimed).assign(model, "");
    } else {
      model.parts().forEach(layer -> WeightLists.assign(layer, listed(layer), saver));
    }
    model.all().forEach(layer -> layer.weights().forEach(unclaimed::remove));
    if (!unclaimed.isEmpty()) {
      throw new UnsupportedModelException(
          "cannot import \"" + unclaimed.iterator().next() + "\": it belongs to no layer");
    }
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
          Saver.of(path, Json.text(metadata.get("keras_version")), ""),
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
    Saver saver = Saver.of(path, text(file, "keras_version"), text(file, "backend"));
    return new KerasFile(path, saver, model.get(0), file, false);
  }

  private static String text(Archive archive, String entry) {
    return new String(archive.read(entry), StandardCharsets.UTF_8);
  }

  /** Keras notes its version and back end at the root, with the weights, or in both places. */
  private static String text(Hdf5File file, String attribute) {
    return Stream.of("", "model_weights")
        .flatMap(group -> file.texts(group, attribute).stream())
        .findFirst()
        .orElse("");
  }

  private static Layer modelOf(JsonObject description) {
    Config settings = new Config(description);
    if (!settings.isModel()) {
      throw new UnsupportedModelException(
          "cannot import a model of the class \""
              + settings.type()
              + "\", whose code is not in the file; expected a Sequential or functional model");
    }
    return new Layer(settings);
  }

  private List<String> listed(Layer layer) {
    String group = BY_NAME + layer.settings().name();
    return arrays.texts(group, "weight_names").stream()
        .map(name -> group + "/" + name)
        .filter(IN_NETWORK)
        .toList();
  }

  public Saver saver() {
    return saver;
  }

  public Layer model() {
    return model;
  }

  /** Returns a weight, which is read once however often its layer is called. */
  public Tensor weight(String path) {
    return read.computeIfAbsent(path, arrays::floats);
  }
}
