package ai.rondo.models;

import ai.rondo.internal.npy.NpyCodec;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** The files that tools/make_keras_fixtures.py and tools/make_torch_fixtures.py write. */
final class SavedFiles {
  static final Path FOLDER = Path.of("src/test/resources/ai/rondo/models");

  private SavedFiles() {}

  static Map<String, Tensor> arrays(Path npz) throws IOException {
    Map<String, Tensor> arrays = new LinkedHashMap<>();
    unzip(npz)
        .forEach((name, bytes) -> arrays.put(name.replace(".npy", ""), NpyCodec.decode(bytes)));
    return arrays;
  }

  static Map<String, byte[]> unzip(Path file) throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try (ZipFile zip = new ZipFile(file.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        entries.put(entry.getName(), zip.getInputStream(entry).readAllBytes());
      }
    }
    return entries;
  }

  static Path zip(Path file, Map<String, byte[]> entries) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
    }
    return file;
  }
}
