package ai.rondo.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.conformance.CrossCheck;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BenchmarksTest {
  private static final List<String> PEERS = List.of(Rows.PINNED, Rows.OPENVINO);

  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM", "SRU"})
  void allSidesOfALayerAgree(String cell) {
    for (Layer layer : List.of(new Layer(cell, 1, 1, 9), new Layer(cell, 5, 3, 9))) {
      assertThat(new Work(layer).against(List.of(Rows.ONNXRUNTIME, Rows.PINNED), "").sides())
          .hasSize(3);
    }
  }

  @Test
  void sidesThatDifferAreNotTimed() {
    Map<String, Tensor> one = Map.of("y", Tensor.of(new float[] {1}, 1));
    Map<String, Tensor> two = Map.of("y", Tensor.of(new float[] {2}, 1));
    assertThatThrownBy(() -> Duel.requireAgreement(one, two, CrossCheck.DEFAULT_TOLERANCE))
        .hasMessageContaining("output y");
  }

  @Test
  void aSpeedUpIsTheMedianOverRoundsOfTurns() throws Exception {
    Column column = new Column(Path.of("jdk"), true);
    Outcome outcome = Outcome.of(PEERS, 1000, 2000, 1500, 5000, 10_000, 5000, 1000, 9000, 4000);
    Line line = new Line("x", "<x>", Map.of(column, outcome));
    Table table = new Table(List.of(column, new Column(Path.of("jdk"), false)), PEERS);
    assertThat(table.line(line)).isEqualTo("| <x> | 1.00 µs | OpenVINO | 1.50 |  | 2.00 | 1.50 |");

    byte[] chart = Chart.of("title", List.of(line), column).getBytes(StandardCharsets.UTF_8);
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(chart))
                .getDocumentElement()
                .getTextContent())
        .contains("<x>", "1.50×");
  }

  @Test
  void aWarningIsNoPartOfWhatAForkReports() {
    Column column = new Column(Path.of(System.getProperty("java.home")), true);
    assertThat(column.lastLines(2, Warns.class)).containsExactly("first", "second");
  }

  static final class Warns {
    public static void main(String[] args) {
      System.out.println("first");
      System.err.println("a warning, as a test expects");
      System.out.println("second");
    }

    private Warns() {}
  }

  @Test
  void everyRowHasItsOwnId() {
    assertThat(Rows.all("", "python", "").stream().map(Row::id)).doesNotHaveDuplicates();
    assertThat(OperatorLine.rows().stream().map(Row::id)).doesNotHaveDuplicates();
  }

  @Test
  void theShortTableHasMeansAndTheLowestModelForEachPeer() {
    Column column = new Column(Path.of("jdk"), true);
    List<Line> lines =
        List.of(
            new Line("model/a", "a", Map.of(column, Outcome.of(List.of(Rows.PINNED), 1, 2))),
            new Line("model/gtcrn_stream", "b", Map.of(column, Outcome.of(PEERS, 2, 16, 9))));
    List<List<String>> folders =
        List.of(List.of("model/a", "model/gtcrn_stream"), List.of("model/c"));
    assertThat(Targets.of(lines, List.of(column), folders))
        .containsExactly(
            "| Geometric mean of the first 2 models | pinned onnxruntime | 4.00 |",
            "| Geometric mean of all 2 models | the faster peer | 3.00 |",
            "| Lowest of 2 models | pinned onnxruntime | 2.00 (a) |",
            "| Lowest of 1 models | OpenVINO | 4.50 (b) |",
            "| b | pinned onnxruntime | 8.00 |");
  }

  @Test
  void aModelThatOpenVinoRefusesIsTimedAgainstTheOtherPeers() {
    Function<List<String>, Duel> setUp =
        rivals -> {
          if (rivals.contains(Rows.OPENVINO)) {
            throw new Refusal("a refusal, as a test expects");
          }
          return new Work(new Layer("RNN", 1, 1, 4)).against(rivals, "");
        };
    Outcome outcome = Row.of("x", "x", PEERS, setUp).measure(new Survey(0, 0)::duel).orElseThrow();
    assertThat(outcome.speedUps()).containsOnlyKeys(Rows.PINNED);
  }

  @Test
  void aFolderWithoutOpenVinoIsBadUsage(@TempDir Path folder) {
    assertThatThrownBy(() -> OpenVino.library(folder.toString()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("has no libopenvino_c.so");
  }

  @Test
  void streamsCarryPairsOrAHiddenState() {
    for (Layer layer : List.of(new Layer("LSTM", 1, 1, 9), new Layer("GRU", 5, 1, 9))) {
      assertThat(Streams.step(new Work(layer)).sides()).hasSize(2);
      assertThat(Streams.againstAlone(new Work(layer)).sides()).hasSize(2);
    }
    assertThat(Streams.againstQuantizedBatch(new Layer("LSTM", 1, 3, 9)).sides()).hasSize(2);
    assertThatThrownBy(() -> Streams.step(new Work(new Layer("GRU", 5, 1, 9, 2))))
        .isInstanceOf(Refusal.class);
  }

  /** The training rows time Gradient. */
  @Test
  void everyOperatorOfTheManualHasARowWhoseSidesAgree() throws IOException {
    Set<String> timed = new HashSet<>(Set.of("ai.onnx.preview.training::Gradient"));
    for (Row row : OperatorLine.rows()) {
      if (row.id().endsWith("/small")) {
        assertThatCode(() -> row.duel().cleanUp().run()).as(row.id()).doesNotThrowAnyException();
        timed.addAll(List.of(row.id().split("[/+]")));
      }
    }
    List<String> listed =
        Files.readAllLines(Path.of("../docs/operators.md")).stream()
            .filter(line -> line.matches("\\| `[^`]+` \\| [\\d, ]+ \\|.*"))
            .map(line -> line.split("`", -1)[1])
            .toList();
    assertThat(listed).isNotEmpty().isSubsetOf(timed);
  }
}
