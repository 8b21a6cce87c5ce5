package ai.rondo.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.conformance.Agreement;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BenchmarksTest {
  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM", "SRU"})
  void bothSidesOfALayerDoTheSameWork(String cell) {
    for (Layer layer : List.of(new Layer(cell, 1, 1, 9), new Layer(cell, 5, 3, 9))) {
      Agreement.assertAgrees(
          layer.model(), Conversions.portable(layer.model()), layer.inputs(), Agreement.FLOAT);
    }
  }

  @Test
  void sidesThatDifferAreNotTimed() {
    Map<String, Tensor> one = Map.of("y", Tensor.of(new float[] {1}, 1));
    Map<String, Tensor> two = Map.of("y", Tensor.of(new float[] {2}, 1));
    assertThatThrownBy(() -> Duel.checked(() -> one, () -> two)).hasMessageContaining("output y");
  }

  @Test
  void theSpeedUpIsTheMedianOverPairsOfTurns() throws Exception {
    Outcome outcome =
        Outcome.of(
            new Row("real/x", "<x>", "onnxruntime", 3), 1000, 2000, 5000, 10_000, 1000, 9000);
    assertThat(Report.line(outcome))
        .isEqualTo(
            "| <x> | 1.00 µs | onnxruntime | 9.00 µs | 2.00× | 2.00–9.00 | 3.0×, **missed** |");
    byte[] chart = Report.chart("title", List.of(outcome)).getBytes(StandardCharsets.UTF_8);
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(chart))
                .getDocumentElement()
                .getTextContent())
        .contains("<x>", "2.00×");
  }

  @Test
  void everyRowHasItsOwnId() {
    assertThat(Rows.all("", "python").stream().map(row -> row.id())).doesNotHaveDuplicates();
  }
}
