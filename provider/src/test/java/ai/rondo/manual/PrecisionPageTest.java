package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Precision;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The example of docs/precision.md, on the sample forecaster. */
class PrecisionPageTest {
  @Test
  void theForecastBarelyMoves() {
    Path file = Path.of("../models/samples/forecaster.onnx");

    Session session = Session.open(file, SessionOptions.defaults().withPrecision(Precision.INT16));

    Map<String, Tensor> wave = Map.of("input", Tensor.of(new float[] {0, 0.39f, 0.72f}, 1, 3, 1));
    assertThat(session.kernels()).contains("; products: ");
    assertThat(session.run(wave).get("output").toFloatArray())
        .containsExactly(Session.open(file).run(wave).get("output").toFloatArray(), within(5e-4f));
  }
}
