package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The examples of docs/streaming.md. */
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

  @Test
  void theStepsAndTheEndGiveAllFrames() {
    GraphBuilder graph = new GraphBuilder("sums of five", 17);
    Wire x = graph.input(ValueInfo.tensor("x", ElementType.FLOAT, "1", "1", "T"));
    Wire ones = graph.constant("w", Tensor.of(new float[] {1, 1, 1, 1, 1}, 1, 1, 5));
    graph.output(
        x.apply("Conv", Map.of("pads", Attribute.ints(2, 2)), ones), ValueInfo.undeclared("y"));
    Session session = Session.open(graph.buildModel());
    List<Tensor> chunks =
        List.of(Tensor.of(new float[] {1}, 1, 1, 1), Tensor.of(new float[] {2, 3, 4}, 1, 1, 3));

    SessionStream stream = session.stream();
    List<Tensor> frames = new ArrayList<>();
    for (Tensor chunk : chunks) {
      frames.add(stream.step(Map.of("x", chunk)).get("y"));
    }
    frames.add(stream.finish().get("y"));

    assertThat(frames.stream().map(Tensor::toFloatArray))
        .containsExactly(new float[0], new float[] {6, 10}, new float[] {10, 9});
    assertThat(stream.timing().outputs().get("y").delay()).isEqualTo(2);
  }
}
