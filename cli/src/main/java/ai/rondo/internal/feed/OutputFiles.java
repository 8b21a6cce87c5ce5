package ai.rondo.internal.feed;

import ai.rondo.error.FileAccessException;
import ai.rondo.internal.csv.CsvLine;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.tensor.Casts;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes outputs into a folder. Names from a model never lead out of it, and never collide. */
public final class OutputFiles {
  private static final int LONGEST_NAME = 100;
  private static final Pattern UNSAFE = Pattern.compile("^[.-]|[^\\w.-]");
  private static final Pattern WINDOWS_DEVICE =
      Pattern.compile("(?i)(con|prn|aux|nul|com\\d|lpt\\d)(\\..*)?");

  private OutputFiles() {}

  /**
   * Writes each output, and returns its file.
   *
   * @param format {@code npy}, {@code pb} or {@code csv}; a sequence is always written as {@code
   *     pb}
   * @param guard is shown every file before any is written, and may refuse by throwing
   */
  public static Map<String, Path> write(
      Map<String, ? extends Value> outputs, Path folder, String format, Consumer<Path> guard) {
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw new FileAccessException(
          "cannot create the folder "
              + folder
              + (Files.exists(folder) ? ": a file has that name" : ": " + e),
          e);
    }
    Set<String> taken = new HashSet<>();
    Map<String, Path> files = new LinkedHashMap<>();
    outputs.forEach(
        (name, value) ->
            files.put(
                name,
                folder.resolve(
                    fileName(name, taken) + "." + (value instanceof Tensor ? format : "pb"))));
    files.values().forEach(guard);
    files.forEach(
        (name, file) -> {
          Value value = Objects.requireNonNull(outputs.get(name));
          if (value instanceof Tensor tensor && format.equals("csv")) {
            AtomicFile.write(
                file,
                rows(guarded(tensor), tensor.size(), ",")
                    .map(row -> row + "\n")
                    .collect(Collectors.joining())
                    .getBytes(StandardCharsets.UTF_8));
          } else {
            TensorFiles.write(value, file);
          }
        });
    return files;
  }

  /** Returns the first {@code count} elements as text, one line for each run of the last axis. */
  public static Stream<String> rows(Tensor tensor, int count, String separator) {
    int[] shape = tensor.shape();
    int width = shape.length == 0 ? 1 : Math.max(1, shape[shape.length - 1]);

    return IntStream.iterate(0, start -> start < count, start -> start + width)
        .mapToObj(
            start ->
                IntStream.range(start, Math.min(count, start + width))
                    .mapToObj(i -> Casts.describe(tensor, i))
                    .collect(Collectors.joining(separator)));
  }

  /** Keeps a spreadsheet from taking a string for a formula. */
  private static Tensor guarded(Tensor tensor) {
    return tensor.type() == ElementType.STRING
        ? Tensor.of(CsvLine.cells(tensor).toArray(String[]::new), tensor.shape())
        : tensor;
  }

  private static String fileName(String name, Set<String> taken) {
    String safe =
        UNSAFE.matcher(name.substring(0, Math.min(name.length(), LONGEST_NAME))).replaceAll("_");
    if (safe.isEmpty() || WINDOWS_DEVICE.matcher(safe).matches()) {
      safe = "_" + safe;
    }
    String unique = safe;
    // Some file systems ignore letter case.
    for (int number = 2; !taken.add(unique.toLowerCase(Locale.ROOT)); number++) {
      unique = safe + "_" + number;
    }
    return unique;
  }
}
