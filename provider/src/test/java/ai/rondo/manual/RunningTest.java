package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.CustomOperator;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/running.md, and Rondo's side of docs/from-onnxruntime.md. */
class RunningTest {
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
  void runs() {
    Session session = Session.open(file);
    Map<String, Tensor> out = session.run(Map.of("x", Tensor.of(samples, 1, 4)));
    float[] y = out.get("y").toFloatArray();

    assertThat(y).containsExactly(-1, 0, 2, 4);
  }

  @Test
  void readsTheSignature() {
    Session session = Session.open(file);

    List<ValueInfo> inputs = session.inputs(); // [x: float[N,4]]
    List<ValueInfo> outputs = session.outputs(); // [y: float[N,4]]
    Map<String, String> properties = session.metadata().properties();

    assertThat(inputs).hasToString("[x: float[N,4]]");
    assertThat(outputs).hasToString("[y: float[N,4]]");
    assertThat(properties).isEmpty();
  }

  @Test
  void choosesOutputsAndOptions() {
    Map<String, Tensor> inputs = Map.of("x", Tensor.of(samples, 1, 4));

    Session session = Session.open(file, SessionOptions.defaults().withThreads(1));
    RunOptions options =
        RunOptions.defaults().withOutputs(List.of("hidden")).withTimeout(Duration.ofSeconds(30));
    Tensor hidden = session.run(inputs, options).get("hidden");

    assertThat(hidden.toFloatArray()).containsExactly(0, 0, 1, 2);
  }

  @Test
  void registersAnOperator() {
    GraphBuilder builder = new GraphBuilder("custom", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "4"));
    builder.output(
        x.apply("com.example::Scale", Map.of("factor", Attribute.of(3f))),
        ValueInfo.tensor("y", ElementType.FLOAT, "4"));
    ModelFiles.write(builder.buildModel(), file);

    CustomOperator scale =
        node -> {
          if (!(node.attributes().get("factor") instanceof Attribute.Real factor)) {
            throw new InvalidModelException("expected a float attribute \"factor\"");
          }
          return inputs -> {
            float[] values = inputs.get(0).toFloatArray();
            for (int i = 0; i < values.length; i++) {
              values[i] *= factor.value();
            }
            return List.of(Tensor.wrap(values, inputs.get(0).shape()));
          };
        };
    SessionOptions options =
        SessionOptions.defaults().withOperator("com.example", "Scale", 1, scale);

    assertThat(
            Session.open(file, options)
                .run(Map.of("x", Tensor.of(samples, 4)))
                .get("y")
                .toFloatArray())
        .containsExactly(-3, 0, 3, 6);
  }
}
