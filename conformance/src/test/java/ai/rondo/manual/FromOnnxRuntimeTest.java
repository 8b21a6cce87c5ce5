package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The onnxruntime example of docs/from-onnxruntime.md. */
class FromOnnxRuntimeTest {
  private final float[] samples = {-1, 0, 1, 2};
  private Path file;

  @BeforeEach
  void writeModel(@TempDir Path folder) {
    GraphBuilder builder = new GraphBuilder("example", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "4"));
    Wire hidden = builder.add(Node.of("Relu", List.of(x.name()), List.of("hidden"))).get(0);
    builder.output(hidden.add(x), ValueInfo.tensor("y", ElementType.FLOAT, "N", "4"));
    file = folder.resolve("model.onnx");
    ModelFiles.write(builder.buildModel(), file);
  }

  @Test
  void runsOnOnnxRuntime() throws OrtException {
    float[] y;
    OrtEnvironment env = OrtEnvironment.getEnvironment();
    try (OrtSession session = env.createSession(file.toString());
        OnnxTensor x = OnnxTensor.createTensor(env, FloatBuffer.wrap(samples), new long[] {1, 4});
        OrtSession.Result out = session.run(Map.of("x", x))) {
      y = ((float[][]) out.get("y").orElseThrow().getValue())[0];
    }

    assertThat(y).containsExactly(-1, 0, 2, 4);
  }
}
