package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds README.md and the pages under docs to the code, and to each other. */
class ManualTest {
  private static final Path ROOT =
      Files.isDirectory(Path.of("docs")) ? Path.of(".") : Path.of("..");
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import (.*);$");
  private static final Pattern PACKAGE = Pattern.compile("(?m)^package (.*);$");
  private static final Pattern UNQUALIFIED_NAME = Pattern.compile("(?<![\\w.])(\\w+)");
  private static final Pattern TEXT_OR_COMMENT =
      Pattern.compile("\".*?(?<!\\\\)\"|//.*|/\\*.*?\\*/");
  private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

  /** Where examples may live. The last is the application that tools/check-packages runs. */
  private static final List<String> TESTED =
      List.of(
          "provider/src/test",
          "models/src/test",
          "conformance/src/test",
          "data/src/test",
          "integrations/flink/src/test",
          "integrations/onnxruntime/src/test",
          "examples/application/src");

  /** The unindented text of each file that may hold an example. */
  private static final Map<Path, String> testedCode = new LinkedHashMap<>();

  @BeforeAll
  static void readTestedCode() throws IOException {
    for (String folder : TESTED) {
      for (Path file : files(ROOT.resolve(folder), Integer.MAX_VALUE, ".java")) {
        testedCode.put(file, unindented(Files.readString(file)));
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
  void eachJavaExampleIsAnExcerptOfTestedCodeAndShowsItsImports(Path page) throws IOException {
    for (String example : matches(EXAMPLE, page)) {
      String body = IMPORT.matcher(example).replaceAll("").strip();
      Path file =
          testedCode.keySet().stream()
              .filter(candidate -> testedCode.get(candidate).contains(unindented(body)))
              .findFirst()
              .orElseGet(() -> fail("No test holds this example of %s:%n%s", page, body));
      assertThat(matches(IMPORT, example))
          .as("the imports of this example of %s:%n%s", page, body)
          .containsExactlyInAnyOrderElementsOf(importsOf(body, file));
    }
  }

  /** Returns what an excerpt of a file must import to compile in a package of the reader's own. */
  private static List<String> importsOf(String excerpt, Path file) {
    String code = testedCode.get(file);
    Set<String> names =
        Set.copyOf(matches(UNQUALIFIED_NAME, TEXT_OR_COMMENT.matcher(excerpt).replaceAll("")));
    Stream<String> imported =
        matches(IMPORT, code).stream()
            .filter(name -> names.contains(name.substring(name.lastIndexOf('.') + 1)));
    // A test needs no import for the classes of the package that it tests.
    Path tested =
        Path.of(file.getParent().toString().replace('\\', '/').replace("/test/", "/main/"));
    Stream<String> neighbours =
        names.stream()
            .filter(name -> Character.isUpperCase(name.charAt(0)))
            .filter(name -> Files.exists(tested.resolve(name + ".java")))
            .map(name -> matches(PACKAGE, code).get(0) + "." + name);
    return Stream.concat(imported, neighbours).toList();
  }

  @Test
  void theReadmeLinksEveryPage() throws IOException {
    assertThat(matches(LINK, ROOT.resolve("README.md")))
        .containsAll(
            files(ROOT.resolve("docs"), 1, ".md").stream()
                .map(page -> "docs/" + page.getFileName())
                .toList());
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
    return matches(pattern, Files.readString(page));
  }

  private static List<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String unindented(String code) {
    return code.lines().map(String::strip).collect(Collectors.joining("\n", "\n", "\n"));
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d_ -]", "").replace(' ', '-');
  }
}
