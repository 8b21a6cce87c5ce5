package ai.rondo.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.npy.NpyCodec;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** The files that the scripts tools/make_*_fixtures.py write. */
public final class SavedFiles {
  public static final Path FOLDER = Path.of("src/test/resources/ai/rondo/models");

  private SavedFiles() {}

  /** Returns the Keras models in a folder, at any depth. */
  public static List<Path> kerasModels(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().matches("[^.]*\\.(h5|keras)")).sorted().toList();
    }
  }

  /** Returns the inputs and outputs that were saved beside a model. */
  static Map<String, Tensor> recorded(Path model) throws IOException {
    return arrays(Path.of(model.toString().replaceFirst("\\.\\w+$", ".npz")));
  }

  /** Copies a .keras file, with the first match in its description replaced. ' stands for ". */
  static Path edited(Path model, String expression, String replacement, Path folder)
      throws IOException {
    Map<String, byte[]> entries = unzip(model);
    String json = new String(entries.get("config.json"), UTF_8).replace('"', '\'');
    assertThat(json).containsPattern(expression);
    entries.put(
        "config.json",
        json.replaceFirst(expression, replacement).replace('\'', '"').getBytes(UTF_8));
    return zip(folder.resolve("edited"), entries);
  }

  static Map<String, Tensor> arrays(Path npz) throws IOException {
    Map<String, Tensor> arrays = new LinkedHashMap<>();
    unzip(npz)
        .forEach((name, bytes) -> arrays.put(name.replace(".npy", ""), NpyCodec.decode(bytes)));
    return arrays;
  }

  public static Map<String, byte[]> unzip(Path file) throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try (ZipFile zip = new ZipFile(file.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        entries.put(entry.getName(), zip.getInputStream(entry).readAllBytes());
      }
    }
    return entries;
  }

  public static Path zip(Path file, Map<String, byte[]> entries) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
    }
    return file;
  }
}
