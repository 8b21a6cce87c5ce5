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
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.reference.Ort;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
  void usesAnAddedInitializerInsideASubgraph() throws OrtException {
    Tensor added = f.random(1, H, H);
    Model model = loopOverAnRnn(f.random(1, H, H));
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        OnnxTensor weight = hosted(added)) {
      options.addInitializer("inner", weight);
      assertThat(inPlugin(model, options))
          .containsExactly(onRondo(loopOverAnRnn(added)), within(1e-6f));
    }
  }

  /** Returns a loop of one trip, whose body holds its own weight. */
  private static Model loopOverAnRnn(Tensor weight) {
    Fixtures g = new Fixtures(FLOAT);
    GraphBuilder body = g.loopBody();
    Wire w = body.constant("inner", weight);
    Wire y =
        g.node(
            body,
            "RNN",
            "rnn",
            Map.of("hidden_size", Attribute.of(H)),
            body.input(g.declare("state")),
            w,
            w);
    body.output(y.squeeze(1), g.declare("next"));
    return g.model(g.loop(body, g.trips(1)));
  }

  /** The default is a weight, packed once. What is fed must be read anew in every run. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRunMayReplaceAnInitializerThatIsAlsoAnInput(boolean inTheFirstRun) throws Exception {
    Model fixed = f.model(f.x.matMul(f.weight(H, 100)));
    Model model =
        fixed.withGraph(fixed.graph().withInputs(List.of(f.declare("x"), f.declare("w"))));
    Session reference = Session.open(model);
    Tensor original = model.graph().initializers().get("w");
    FloatBuffer memory =
        ByteBuffer.allocateDirect(4 * original.size())
            .order(ByteOrder.nativeOrder())
            .asFloatBuffer();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        OnnxTensor input = hosted(x);
        OnnxTensor fed = OnnxTensor.createTensor(environment, memory, new long[] {H, 100})) {
      RondoProvider provider = RondoProvider.addTo(options);
      try (OrtSession session = environment.createSession(ModelFiles.toBytes(model), options)) {
        allowToBeFed(session, "w");
        for (int run = 0; run < 6; run++) {
          boolean feeds = (run % 2 == 0) == inTheFirstRun;
          Tensor w = feeds && run > 1 ? f.random(H, 100) : original;
          memory.put(0, w.toFloatArray());
          try (OrtSession.Result result =
              session.run(feeds ? Map.of("x", input, "w", fed) : Map.of("x", input))) {
            assertThat(((OnnxTensor) result.get(0)).getFloatBuffer().array())
                .containsExactly(
                    reference.run(Map.of("x", x, "w", w)).get("y0").toFloatArray(), within(1e-6f));
          }
        }
      }
      assertThat(provider.partitions()).singleElement().returns(6L, RondoProvider.Partition::runs);
    }
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void theTerminateFlagStopsAnEndlessLoopAndOnlyItsOwnRun() throws Exception {
    GraphBuilder body = f.loopBody();
    body.output(body.input(f.declare("state")).tanh(), f.declare("next"));
    Wire trips = f.builder.input(ValueInfo.tensor("trips", ElementType.INT64));
    Model model = f.model(f.loop(body, trips));
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        OrtSession.RunOptions stoppable = new OrtSession.RunOptions();
        OnnxTensor input = hosted(x);
        OnnxTensor few = OnnxTensor.createTensor(environment, 3L);
        OnnxTensor endless = OnnxTensor.createTensor(environment, Long.MAX_VALUE)) {
      RondoProvider.addTo(options);
      try (OrtSession session = environment.createSession(ModelFiles.toBytes(model), options)) {
        FutureTask<?> run =
            new FutureTask<>(() -> session.run(Map.of("x", input, "trips", endless), stoppable));
        Thread thread = new Thread(run);
        thread.start();
        while (!run.isDone()
            && Stream.of(thread.getStackTrace())
                .noneMatch(frame -> frame.getClassName().endsWith("Crossing"))) {
          Thread.sleep(1);
        }
        stoppable.setTerminate(true);
        session.run(Map.of("x", input, "trips", few)).close();
        assertThatThrownBy(run::get)
            .hasCauseInstanceOf(OrtException.class)
            .hasMessageContainingAll("Rondo: ", "terminate flag");
      }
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

  /**
   * onnxruntime's Java API lets only a LoRA adapter replace an initializer, and its C API anyone.
   */
  private static void allowToBeFed(OrtSession session, String name) throws Exception {
    Field names = OrtSession.class.getDeclaredField("inputNames");
    Field count = OrtSession.class.getDeclaredField("numInputs");
    AccessibleObject.setAccessible(new Field[] {names, count}, true);
    names.set(session, Set.of("x", name));
    count.set(session, 2L);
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
