package ai.rondo.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.conformance.CrossCheck;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BenchmarksTest {
  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM", "SRU"})
  void allSidesOfALayerAgree(String cell) {
    for (Layer layer : List.of(new Layer(cell, 1, 1, 9), new Layer(cell, 5, 3, 9))) {
      assertThat(new Work(layer).againstBoth().sides()).hasSize(3);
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
    Outcome outcome = Outcome.of(3, 1000, 2000, 1500, 5000, 10_000, 5000, 1000, 9000, 4000);
    Line line = new Line("<x>", "onnxruntime", Map.of(column, outcome));
    Table table = new Table(List.of(column, new Column(Path.of("jdk"), false)));
    assertThat(table.line(line)).isEqualTo("| <x> | 1.00 µs | onnxruntime | 2.00 (1.50) |  |");

    Line other = new Line("y", "onnxruntime", Map.of(column, Outcome.of(3, 1, 8, 6)));
    assertThat(table.line(Line.meanOf(List.of(line, other), "mean")))
        .isEqualTo("| mean |  | onnxruntime | 4.00 (3.00) |  |");

    byte[] chart = Chart.of("title", List.of(line), column).getBytes(StandardCharsets.UTF_8);
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(chart))
                .getDocumentElement()
                .getTextContent())
        .contains("<x>", "2.00×");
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
    assertThat(Rows.all("", "python").stream().map(row -> row.id())).doesNotHaveDuplicates();
  }
}
