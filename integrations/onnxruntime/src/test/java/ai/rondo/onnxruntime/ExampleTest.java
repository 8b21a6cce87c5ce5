package ai.rondo.onnxruntime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.internal.reference.Ort;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A program as onnxruntime's users write theirs, in which only one line is Rondo's. */
@NeedsShim
class ExampleTest {
  private static final String MODEL = "../../models/samples/forecaster.onnx";

  @BeforeAll
  static void startWithoutTelemetry() {
    Ort.environment();
  }

  @Test
  void oneLineAddsRondo() throws OrtException {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    OrtSession.SessionOptions options = new OrtSession.SessionOptions();
    RondoProvider rondo = RondoProvider.addTo(options);
    OrtSession session = environment.createSession(MODEL, options);

    try (options;
        session;
        OrtSession stock = environment.createSession(MODEL)) {
      for (int steps : new int[] {10, 3, 10}) {
        float[][] expected = forecast(environment, stock, steps);
        float[][] actual = forecast(environment, session, steps);
        assertThat(actual).hasSameDimensionsAs(expected);
        assertThat(actual[0]).containsExactly(expected[0], within(1e-5f));
        assertThat(actual[1]).containsExactly(expected[1], within(1e-5f));
      }
    }
    assertThat(rondo.partitions()).map(RondoProvider.Partition::runs).containsExactly(3L);
  }

  private static float[][] forecast(OrtEnvironment environment, OrtSession session, int steps)
      throws OrtException {
    float[][][] waves = new float[2][steps][1];
    for (int step = 0; step < steps; step++) {
      waves[0][step][0] = (float) Math.sin(0.4 * step);
      waves[1][step][0] = (float) Math.cos(0.4 * step);
    }
    try (OnnxTensor input = OnnxTensor.createTensor(environment, waves);
        OrtSession.Result result = session.run(Map.of("input", input))) {
      return (float[][]) result.get(0).getValue();
    }
  }
}
