package ai.rondo.onnxruntime;

import static ai.rondo.onnxruntime.Fixtures.H;
import static ai.rondo.onnxruntime.Host.assertClose;
import static ai.rondo.onnxruntime.Host.once;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.rondo.Session;
import ai.rondo.conformance.Engine;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Wire;
import ai.rondo.models.Conversions;
import ai.rondo.onnxruntime.RondoProvider.Claim;
import ai.rondo.onnxruntime.RondoProvider.Partition;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs models inside stock onnxruntime, and checks both the results and that Rondo's kernels made
 * them.
 */
@NeedsShim
class RondoProviderTest {
  private static final String SRU = "ai.rondo::SRU \"sru\"";
  private static final String NORM = "ai.rondo::WeightNorm \"norm\"";

  private final Fixtures f = new Fixtures(FLOAT);
  private final Host host = new Host();

  @Test
  void leavesOrdinaryLayersToOnnxruntime() {
    Model model = f.model(f.layer("LSTM", f.x), f.layer("GRU", f.x), f.layer("RNN", f.x));
    assertThat(host.run(model, Claim.NEEDED, f.inputs())).containsExactly(once("RNN \"rnn\""));
    assertThat(host.run(model, Claim.ALL_RECURRENT, f.inputs()))
        .containsExactlyInAnyOrder(once("RNN \"rnn\""), once("GRU \"gru\""), once("LSTM \"lstm\""));
  }

  @Test
  void claimsWhatOnnxruntimeWouldRefuse() {
    Model model =
        f.model(
            f.layer("LSTM", f.x, Map.of("hidden_size", Attribute.of(H), "layout", Attribute.of(1))),
            f.layer("GRU", f.x, Map.of()));
    assertThat(host.run(model, Claim.NEEDED, f.inputs()))
        .containsExactlyInAnyOrder(once("LSTM \"lstm\""), once("GRU \"gru\""));
    Fixtures wide = new Fixtures(ElementType.DOUBLE);
    assertThat(host.run(wide.model(wide.layer("LSTM", wide.x)), Claim.NEEDED, wide.inputs()))
        .containsExactly(once("LSTM \"lstm\""));
  }

  @Test
  void passesEveryKindOfAttributeAndAnyName() {
    Map<String, Attribute> attributes =
        Map.of(
            "direction",
            Attribute.of("reverse"),
            "clip",
            Attribute.of(0.3f),
            "linear_before_reset",
            Attribute.of(1),
            "activations",
            Attribute.texts("HardSigmoid", "Elu"),
            "activation_alpha",
            Attribute.reals(0.3f, 2));
    Wire y =
        f.node(
            f.builder, "GRU", "é😀", attributes, f.x, f.weight(1, 3 * H, H), f.weight(1, 3 * H, H));
    assertThat(host.run(f.model(y), Claim.NEEDED, f.inputs())).containsExactly(once("GRU \"é😀\""));
  }

  @Test
  void runsAroundAnOperatorThatRondoLacks() {
    Wire same = f.foreign(f.builder, f.x);
    Model model = f.model(f.sru(f.builder, "sru", same).tanh());
    Fixtures plain = new Fixtures(FLOAT);
    Model equivalent = plain.model(plain.sru(plain.builder, "sru", plain.x).tanh());
    assertThat(host.run(model, equivalent, Claim.NEEDED, f.inputs())).containsExactly(once(SRU));
  }

  @Test
  void takesPrecedenceOverAPortableFunction() {
    assertThat(
            host.run(
                Conversions.withPortableFunctions(f.model(f.sru(f.builder, "sru", f.x))),
                Claim.NEEDED,
                f.inputs()))
        .containsExactly(once(SRU));
  }

  @Test
  void aConstantWeightNormGoesWithItsLayer() {
    Wire w =
        f.node(f.builder, "Unsqueeze", "lift", Map.of(), f.normalized(4 * H, H), f.builder.ints(0));
    Wire y =
        f.node(f.builder, "LSTM", "lstm", Map.of("hidden_size", Attribute.of(H)), f.x.tanh(), w, w);
    assertThat(host.run(f.model(y), Claim.NEEDED, f.inputs()))
        .containsExactly(once(NORM, "Unsqueeze \"lift\"", "LSTM \"lstm\""));
  }

  @Test
  void aFoldedWeightCanAlsoLeaveItsPartition() {
    Wire w = f.normalized(H, H);
    Wire y = f.node(f.builder, "MatMul", "dense", Map.of(), f.x, w);
    assertThat(host.run(f.model(y, w.tanh()), Claim.NEEDED, f.inputs()))
        .containsExactly(once(NORM, "MatMul \"dense\""));
  }

  @Test
  void aPathThroughOnnxruntimeSplitsAPartition() {
    Wire w = f.normalized(H, H);
    Wire y = f.node(f.builder, "MatMul", "dense", Map.of(), f.x.matMul(w.tanh()), w);
    assertThat(host.run(f.model(y), Claim.NEEDED, f.inputs()))
        .containsExactlyInAnyOrder(once(NORM), once("MatMul \"dense\""));
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT", "DOUBLE", "FLOAT16"})
  void runsBackwardOperators(ElementType type) {
    Fixtures g = new Fixtures(type);
    Wire w = g.weight(1, H, H);
    Wire none = g.builder.wire("");
    List<Wire> forward = g.builder.op("ai.rondo::RNNForward", Map.of(), 3, List.of(g.x, w, w));
    // onnxruntime's Add splits the partition, so that Saved has to cross over and back.
    Wire dY = forward.get(0).add(forward.get(0));
    List<Wire> gradients =
        g.builder.op(
            "ai.rondo::RNNGrad",
            Map.of(),
            2,
            List.of(g.x, w, w, none, none, none, forward.get(2), dY));
    assertThat(host.run(g.model(gradients.get(0), gradients.get(1)), Claim.NEEDED, g.inputs()))
        .map(Partition::runs)
        .containsExactly(1L, 1L);
  }

  @Test
  void runsInsideALoopOnOuterValues() {
    GraphBuilder body = f.loopBody();
    Wire state = body.input(f.declare("state"));
    body.output(f.sru(body, "sru", state).squeeze(1), f.declare("next"));
    Wire y = f.loop(body, f.trips(3));
    assertThat(host.run(f.model(y), Claim.NEEDED, f.inputs()))
        .containsExactly(new Partition(List.of(SRU), 3));
  }

  @Test
  void anInitializerThatIsAlsoAnInputArrivesAtRunTime() {
    Model model = f.model(f.sru(f.builder, "sru", f.x));
    model = model.withGraph(model.graph().withInputs(List.of(f.declare("x"), f.declare("w"))));
    assertThat(host.run(model, Claim.NEEDED, f.inputs())).containsExactly(once(SRU));
  }

  @Test
  void emptyTensorsPassBothWays() {
    assertThat(
            host.run(
                f.model(f.sru(f.builder, "sru", f.x)),
                Claim.NEEDED,
                Map.of("x", f.random(3, 0, H))))
        .containsExactly(once(SRU));
  }

  @Test
  void aFailedCompileArrivesAsAnOrtException() {
    Model model =
        f.model(
            f.sru(f.builder, "sru", f.x),
            f.layer("RNN", f.x, Map.of("activations", Attribute.texts("Wobble"))));
    assertThatThrownBy(() -> host.engine(Claim.NEEDED).load(model))
        .hasCauseInstanceOf(OrtException.class)
        .hasMessageContainingAll("Rondo: ", "RNN \"rnn\"", "Wobble");
  }

  @Test
  void aFailedRunArrivesAsAnOrtExceptionAndSpoilsNothing() {
    Model model = f.model(f.sru(f.builder, "sru", f.x));
    try (Engine.Instance session = host.engine(Claim.NEEDED).load(model)) {
      assertThatThrownBy(() -> session.run(Map.of("x", f.random(5, 2, H + 1))))
          .hasCauseInstanceOf(OrtException.class)
          .hasMessageContaining("Rondo: " + SRU);
      Map<String, Tensor> inputs = f.inputs();
      assertClose(session.run(inputs), Session.open(model).run(inputs));
    }
  }

  @ParameterizedTest
  @EnumSource
  void concurrentRunsKeepApart(OrtSession.SessionOptions.ExecutionMode mode) {
    Model model =
        f.model(
            f.sru(f.builder, "sru", f.x.tanh()),
            f.layer("LSTM", f.x.sigmoid()).tanh(),
            f.layer("GRU", f.x));
    Session reference = Session.open(model);
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try (Engine.Instance session =
        host.engine(Claim.ALL_RECURRENT)
            .withSetup(
                options -> {
                  options.setExecutionMode(mode);
                  options.setInterOpNumThreads(3);
                })
            .load(model)) {
      List<Map<String, Tensor>> inputs =
          IntStream.range(0, 200)
              .mapToObj(i -> Map.of("x", f.random(1 + i % 7, 1 + i % 3, H)))
              .toList();
      CompletableFuture.allOf(
              inputs.stream()
                  .map(
                      x ->
                          CompletableFuture.runAsync(
                              () -> assertClose(session.run(x), reference.run(x)), threads))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } finally {
      threads.shutdown();
    }
    assertThat(host.partitions()).map(Partition::runs).containsExactly(200L, 200L, 200L);
  }
}
