package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the pairs that are found against those that the tables of public models list. */
@EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
class PublicStatePairsTest {
  private static final Pattern PAIR = Pattern.compile("`([^`]+)` → `([^`]+)`");

  @ParameterizedTest
  @CsvSource({
    "public/rnnoise_tflite, 3",
    "public/dtln_aec_128, 1",
    "public/me_rppg_ssm, 36",
    "public/b2w_locomotion_lstm, 2",
    "reported/convgru_states_start_as_one_number, 2"
  })
  void framesGiveWhatRunsWithTheStatesFedBackGive(String name, int count) {
    Path folder = Path.of(System.getProperty("rondo.cases"), name);
    Session session = Session.open(folder.resolve("model.onnx"));
    Map<String, String> pairs = session.statePairs().require();
    assertThat(pairs).hasSize(count);
    Map<String, Tensor> frame = new HashMap<>();
    Map<String, Tensor> all = new HashMap<>();
    for (int i = 0; i < session.inputs().size(); i++) {
      String input = session.inputs().get(i).name();
      Tensor given = TensorFiles.read(folder.resolve("test_data_set_0/input_" + i + ".pb"));
      all.put(input, Tensor.zeros(given.type(), given.shape()));
      if (!pairs.containsValue(input)) {
        frame.put(input, given);
      }
    }
    all.putAll(frame);
    SessionStream stream = session.stream(pairs);
    for (int step = 0; step < 3; step++) {
      Map<String, Tensor> expected = session.run(all);
      assertThat(stream.step(frame)).isEqualTo(expected);
      pairs.forEach(
          (output, input) -> {
            Tensor next = expected.get(output);
            boolean reshaped = next.size() == all.get(input).size();
            all.put(input, reshaped ? next.reshape(all.get(input).shape()) : next);
          });
    }
  }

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
