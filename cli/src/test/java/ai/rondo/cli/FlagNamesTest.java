package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlagNamesTest {
  private static final List<String> PACKAGES =
      List.of("", "audio.", "conformance.", "data.", "io.", "models.", "training.");

  @Test
  void anOptionBecomesItsFlagAndOtherTextStays() {
    assertThat(FlagNames.translate("use Loss.withTimeAxis, or Loss.withClassAxis(1)."))
        .isEqualTo("use --time-axis, or --class-axis 1.");
    String others = "\"Fit.resume\" in runs/Fit.resume costs $1; see Limits.defaults()";
    assertThat(FlagNames.translate(others)).isEqualTo(others);
  }

  @Test
  void eachJavaOptionExists() {
    assertThat(FlagNames.FLAGS.keySet())
        .allSatisfy(
            call -> {
              String[] parts = call.split("[.(]", -1);
              assertThat(PACKAGES.stream().flatMap(name -> methods("ai.rondo." + name + parts[0])))
                  .contains(parts[1]);
            });
  }

  @Test
  void eachFlagExists() {
    Pattern flag = Pattern.compile("--([a-z0-9-]+)");
    assertThat(
            Main.VERBS.stream()
                .flatMap(verb -> verb.options().stream())
                .map(option -> option.getLongOpt()))
        .containsAll(
            flag.matcher(String.join(" ", FlagNames.FLAGS.values()))
                .results()
                .map(match -> match.group(1))
                .toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "onnx-schemas",
        "ops",
        "native",
        "provider",
        "models",
        "data",
        "conformance",
        "integrations"
      })
  void noLibrarySpeaksOfFlags(String module) throws IOException {
    String flags =
        Main.VERBS.stream()
            .flatMap(verb -> verb.options().stream())
            .map(option -> option.getLongOpt())
            .collect(Collectors.joining("|"));
    Pattern inText = Pattern.compile("\".*--(" + flags + ")(?![\\w-])");
    try (Stream<Path> files = Files.walk(Path.of("..", module))) {
      List<Path> sources =
          files.filter(file -> file.toString().matches(".*src.main.*\\.java")).toList();
      assertThat(sources).isNotEmpty();
      for (Path file : sources) {
        assertThat(Files.readAllLines(file)).as(file.toString()).noneMatch(inText.asPredicate());
      }
    }
  }

  private static Stream<String> methods(String type) {
    try {
      return Stream.of(Class.forName(type).getMethods()).map(Method::getName);
    } catch (ClassNotFoundException inAnotherPackage) {
      return Stream.empty();
    }
  }
}
