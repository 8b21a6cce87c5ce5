package ai.rondo.internal.cases;

import ai.rondo.conformance.Tolerance;
import ai.rondo.error.FileAccessException;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Value;
import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a case's folder. */
public final class CaseFiles {
  /** The name of a case's model. */
  public static final String MODEL = "model.onnx";

  private static final String SETTINGS = "data.json";

  private record Settings(@Nullable Double rtol, @Nullable Double atol) {}

  private CaseFiles() {}

  /** Returns every file that running a case may read, but for the model's external data. */
  public static List<Path> all(Path folder) {
    return Stream.concat(
            Stream.of(folder.resolve(MODEL), folder.resolve(SETTINGS)),
            dataSets(folder).stream().flatMap(dataSet -> list(dataSet, "", ".pb").stream()))
        .toList();
  }

  /** Returns a case's data sets, in order. */
  public static List<Path> dataSets(Path folder) {
    return list(folder, "test_data_set_", "").stream().filter(Files::isDirectory).toList();
  }

  private static List<Path> list(Path folder, String prefix, String suffix) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> String.valueOf(entry.getFileName()).startsWith(prefix))
          .filter(entry -> entry.toString().endsWith(suffix))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new FileAccessException("cannot list " + folder + ": " + e, e);
    }
  }

  /** Returns the tolerance in {@code data.json}, with ONNX's for whatever it leaves out. */
  public static Tolerance tolerance(Path folder) {
    Path file = folder.resolve(SETTINGS);
    if (!Files.exists(file)) {
      return Tolerance.ONNX;
    }
    try {
      Settings settings = new Gson().fromJson(Files.readString(file), Settings.class);
      if (settings == null) {
        throw new InvalidDataException(file + " is empty");
      }
      return new Tolerance(
          Objects.requireNonNullElse(settings.rtol(), Tolerance.ONNX.relative()),
          Objects.requireNonNullElse(settings.atol(), Tolerance.ONNX.absolute()));
    } catch (IOException | JsonParseException | NumberFormatException e) {
      throw new InvalidDataException(
          "cannot read rtol and atol from " + file + ": " + e.getMessage(), e);
    }
  }

  /** Reads a data set's inputs. */
  public static Map<String, Value> inputs(Path dataSet, Graph graph) {
    return read(dataSet, "input", Inputs.required(graph));
  }

  /** Reads a data set's expected outputs. */
  public static Map<String, Value> outputs(Path dataSet, Graph graph) {
    return read(dataSet, "output", graph.outputs());
  }

  private static Map<String, Value> read(Path dataSet, String role, List<ValueInfo> declared) {
    Map<String, Value> values = new LinkedHashMap<>();
    for (int i = 0; i < declared.size(); i++) {
      ValueInfo info = declared.get(i);
      if (info.type() instanceof ValueType.Unsupported) {
        throw new UnsupportedModelException(
            role + " \"" + info.name() + "\" has the type " + info.type());
      }
      Path file = dataSet.resolve(role + "_" + i + ".pb");
      if (info.isOptional()) {
        TensorFiles.readOptional(file, info.type())
            .ifPresent(value -> values.put(info.name(), value));
      } else {
        values.put(info.name(), TensorFiles.read(file, info.type()));
      }
    }
    Path surplus = dataSet.resolve(role + "_" + declared.size() + ".pb");
    if (Files.exists(surplus)) {
      throw new InvalidDataException(
          surplus + " is one too many: the model has " + declared.size() + " " + role + "s");
    }
    return values;
  }
}
