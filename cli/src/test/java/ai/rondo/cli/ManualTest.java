package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds README.md and the pages under docs to the code, and to each other. */
class ManualTest {
  private static final Path ROOT =
      Files.isDirectory(Path.of("docs")) ? Path.of(".") : Path.of("..");
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final Pattern IMPORT = Pattern.compile("(?m)^(import .*;)$");
  private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

  /** Where examples may live. The last is the application that tools/check-packages runs. */
  private static final List<String> TESTED =
      List.of(
          "conformance/src/test",
          "data/src/test",
          "integrations/flink/src/test",
          "integrations/onnxruntime/src/test",
          "examples/application/src");

  private static final List<String> testedCode = new ArrayList<>();

  @BeforeAll
  static void readTestedCode() throws IOException {
    for (String folder : TESTED) {
      for (Path file : files(ROOT.resolve(folder), Integer.MAX_VALUE, ".java")) {
        testedCode.add(unindented(Files.readString(file)));
      }
    }
  }

  static List<Path> pages() throws IOException {
    return Stream.concat(
            files(ROOT, 1, ".md").stream(), files(ROOT.resolve("docs"), 1, ".md").stream())
        .toList();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachJavaExampleIsAnExcerptOfTestedCode(Path page) throws IOException {
    assertThat(matches(EXAMPLE, page))
        .filteredOn(example -> testedCode.stream().noneMatch(code -> holds(code, example)))
        .as("examples that no test holds")
        .isEmpty();
  }

  /** Returns whether a file has each of an example's imports, and the rest of it in one piece. */
  private static boolean holds(String code, String example) {
    return IMPORT.matcher(example).results().map(match -> match.group(1)).allMatch(code::contains)
        && code.contains(unindented(IMPORT.matcher(example).replaceAll("").strip()));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachLinkLeadsToAFileAndAHeading(Path page) throws IOException {
    for (String link : matches(LINK, page)) {
      String[] parts = link.split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      assertThat(target).as("%s in %s", link, page).exists();
      if (parts.length == 2) {
        assertThat(matches(HEADING, target))
            .map(ManualTest::anchor)
            .as("%s in %s", link, page)
            .contains(parts[1]);
      }
    }
  }

  private static List<Path> files(Path folder, int depth, String suffix) throws IOException {
    try (Stream<Path> paths = Files.walk(folder, depth)) {
      return paths.filter(path -> path.toString().endsWith(suffix)).sorted().toList();
    }
  }

  private static List<String> matches(Pattern pattern, Path page) throws IOException {
    return pattern.matcher(Files.readString(page)).results().map(match -> match.group(1)).toList();
  }

  private static String unindented(String code) {
    return code.lines().map(String::strip).collect(Collectors.joining("\n", "\n", "\n"));
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d_ -]", "").replace(' ', '-');
  }
}
