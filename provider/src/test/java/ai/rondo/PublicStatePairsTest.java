package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the pairs that are found against those that the tables of public models list. */
@EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
class PublicStatePairsTest {
  private static final Pattern PAIR = Pattern.compile("`([^`]+)` → `([^`]+)`");

  @ParameterizedTest
  @ValueSource(strings = {"real", "deployed"})
  void exactlyTheListedPairsAreFound(String name) throws IOException {
    Path folder = Path.of(System.getProperty("rondo.cases"), name);
    List<String> rows =
        Files.readAllLines(folder.resolve("SOURCES.md")).stream()
            .filter(line -> line.startsWith("| "))
            .skip(1)
            .toList();
    assertThat(rows).isNotEmpty();
    for (String row : rows) {
      String model = row.substring(2, row.indexOf(" |"));
      Map<String, String> listed =
          PAIR.matcher(row)
              .results()
              .collect(Collectors.toMap(pair -> pair.group(1), pair -> pair.group(2)));
      assertThat(Session.open(folder.resolve(model).resolve("model.onnx")).statePairs().require())
          .as(model)
          .isEqualTo(listed);
    }
  }
}
