package ai.rondo.onnxruntime;

import static ai.rondo.onnxruntime.Fixtures.H;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.internal.reference.Ort;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a program asks of onnxruntime holds for the nodes that Rondo claims too. */
@NeedsShim
class HostOptionsTest {
  private final OrtEnvironment environment = Ort.environment();
  private final Fixtures f = new Fixtures(FLOAT);
  private final Tensor x = f.random(5, 2, H);

  @Test
  void usesAnAddedInitializerInPlaceOfTheFilesWeight() throws OrtException {
    Model model = f.model(f.layer("RNN", f.x));
    String name = model.graph().nodes().get(0).input(1);
    Map<String, Tensor> weights = new HashMap<>(model.graph().initializers());
    weights.put(name, f.random(1, H, H));
    Model changed = model.withGraph(model.graph().withInitializers(weights));
    assertThat(onRondo(changed)).isNotEqualTo(onRondo(model));
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        OnnxTensor weight = hosted(weights.get(name))) {
      options.addInitializer(name, weight);
      assertThat(inPlugin(model, options)).containsExactly(onRondo(changed), within(1e-6f));
    }
  }

  @Test
  void loadsAndRunsOnAnInterruptedThreadAndLeavesTheFlagSet() throws OrtException {
    Model model = f.model(f.x.matMul(f.normalized(H, H)));
    float[] expected = onRondo(model);
    Thread.currentThread().interrupt();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      assertThat(inPlugin(model, options)).containsExactly(expected, within(1e-6f));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void onnxruntimeRefusesToSaveAModelWithClaimedNodes(@TempDir Path folder) throws OrtException {
    Model model = f.model(f.layer("RNN", f.x));
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setOptimizedModelFilePath(folder.resolve("optimized.onnx").toString());
      assertThatThrownBy(() -> inPlugin(model, options))
          .isInstanceOf(OrtException.class)
          .hasMessageContaining("compiled nodes");
    }
    assertThat(folder).isEmptyDirectory();
  }

  private float[] onRondo(Model model) {
    return Session.open(model).run(Map.of("x", x)).get("y0").toFloatArray();
  }

  /** Returns the result of the second run, having checked that Rondo did both. */
  private float[] inPlugin(Model model, OrtSession.SessionOptions options) throws OrtException {
    RondoProvider provider = RondoProvider.addTo(options);
    try (OrtSession session = environment.createSession(ModelFiles.toBytes(model), options);
        OnnxTensor input = hosted(x);
        OrtSession.Result first = session.run(Map.of("x", input));
        OrtSession.Result second = session.run(Map.of("x", input))) {
      assertThat(provider.partitions()).singleElement().returns(2L, RondoProvider.Partition::runs);
      FloatBuffer result = ((OnnxTensor) second.get(0)).getFloatBuffer();
      assertThat(((OnnxTensor) first.get(0)).getFloatBuffer()).isEqualTo(result);
      return result.array();
    }
  }

  private OnnxTensor hosted(Tensor tensor) throws OrtException {
    return OnnxTensor.createTensor(
        environment,
        FloatBuffer.wrap(tensor.toFloatArray()),
        Arrays.stream(tensor.shape()).asLongStream().toArray());
  }
}
