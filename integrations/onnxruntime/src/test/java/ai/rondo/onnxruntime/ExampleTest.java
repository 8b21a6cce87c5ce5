package ai.rondo.onnxruntime;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.internal.reference.Ort;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of docs/plugin.md. */
@NeedsShim
class ExampleTest {
  @Test
  void oneLineAddsRondo(@TempDir Path folder) throws OrtException {
    Fixtures f = new Fixtures(ElementType.FLOAT);
    Path model = folder.resolve("model.onnx");
    ModelFiles.write(f.model(f.sru(f.builder, "encoder", f.x)), model);
    OrtEnvironment environment = Ort.environment();
    try (OnnxTensor x =
        OnnxTensor.createTensor(
            environment, FloatBuffer.allocate(Fixtures.H), new long[] {1, 1, Fixtures.H})) {
      try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
        RondoProvider rondo = RondoProvider.addTo(options);
        try (OrtSession session = environment.createSession(model.toString(), options)) {
          session.run(Map.of("x", x)).close();
        }
        RondoProvider.Partition first = rondo.partitions().get(0);
        assertThat(first.nodes()).containsExactly("ai.rondo::SRU \"encoder\"");
        assertThat(first.runs()).isOne();
      }
    }
  }
}
