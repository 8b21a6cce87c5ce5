package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs {@code rondo convert} on each acceptance case of some groups, and {@code rondo conformance}
 * on the results, all in one JVM. It runs with {@code -Drondo.cases=FOLDER}.
 */
@EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
class ConvertCasesTest {
  @ParameterizedTest
  @CsvSource({
    "convert import keras reported, rondo, ''",
    "convert import keras reported, onnxruntime, ''",
    "import, onnxruntime, --portable",
    "custom, onnxruntime, --portable"
  })
  void everyConvertedCasePasses(String groups, String engine, String flags, @TempDir Path results)
      throws IOException {
    List<Path> cases = new ArrayList<>();
    for (String group : groups.split(" ", -1)) {
      List<Path> found =
          children(Path.of(System.getProperty("rondo.cases"), group)).stream()
              .filter(folder -> Files.isDirectory(folder) && isToConvert(group, folder))
              .toList();
      assertThat(found).as(group).isNotEmpty();
      cases.addAll(found);
    }
    for (Path folder : cases) {
      convert(
          folder,
          results.resolve(folder.subpath(folder.getNameCount() - 2, folder.getNameCount())),
          flags);
    }

    assertThat(
            rondo(List.of("conformance", "--quiet", "--engine", engine, results.toString()))
                .lines())
        .endsWith(cases.size() + " passed, 0 failed, 0 skipped");
  }

  private static boolean isToConvert(String group, Path folder) {
    // onnxruntime has no kernels for some of the portable forms in other types than float32.
    return group.equals("custom")
        ? !folder.toString().matches(".*_float(16|64)")
        : !Files.exists(folder.resolve("model.onnx"));
  }

  /** Makes a case of the converted model, with the data of the original. */
  private static void convert(Path folder, Path result, String flags) throws IOException {
    Files.createDirectories(result);
    List<String> words = new ArrayList<>(List.of("convert"));
    String given = "";
    for (Path file : children(folder)) {
      String name = file.getFileName().toString();
      if (name.equals("model.onnx") || name.startsWith("weights.")) {
        words.addAll(List.of(file.toString(), result.resolve("model.onnx").toString()));
      } else if (name.equals("flags.txt")) {
        given = Files.readString(file);
      } else if (Files.isDirectory(file)) {
        Path copy = Files.createDirectory(result.resolve(name));
        for (Path tensor : children(file)) {
          Files.copy(tensor, copy.resolve(tensor.getFileName()));
        }
      } else {
        Files.copy(file, result.resolve(name));
      }
    }
    Stream.of((given + " " + flags).split("\\s+"))
        .filter(word -> !word.isEmpty())
        .forEach(words::add);
    rondo(words);
  }

  private static String rondo(List<String> words) {
    return Commands.expect(0, words.toArray());
  }

  private static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }
}
