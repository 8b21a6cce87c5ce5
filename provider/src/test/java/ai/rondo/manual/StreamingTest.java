package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The first example of docs/streaming.md, on the sample forecaster. */
class StreamingTest {
  @Test
  void chunksAndASnapshotGiveTheWholeSequencesForecast() {
    Path file = Path.of("../models/samples/forecaster.onnx");

    Session session = Session.open(file);
    SessionStream stream = session.stream();
    stream.step(Map.of("input", Tensor.of(new float[] {0.0f, 0.39f, 0.72f}, 1, 3, 1)));
    byte[] saved = stream.snapshot();

    // Later, or in another process:
    SessionStream resumed = session.stream();
    resumed.restore(saved);
    Tensor chunk = Tensor.of(new float[] {0.93f, 1.0f}, 1, 2, 1); // [batch, steps, features]
    Tensor forecast = resumed.step(Map.of("input", chunk)).get("output");

    Tensor whole = Tensor.of(new float[] {0.0f, 0.39f, 0.72f, 0.93f, 1.0f}, 1, 5, 1);
    assertThat(forecast).isEqualTo(session.run(Map.of("input", whole)).get("output"));
  }
}
