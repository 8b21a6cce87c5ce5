package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.conformance.Tolerance;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.Conversions;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link Conversions#quantize} writes is small, close to the original, and runs anywhere. */
class QuantizedConversionTest {
  private static final int H = 48;
  private static final Map<String, Tensor> TOKENS =
      Map.of("tokens", Tensor.of(new long[] {3, 17, 0, 59, 8, 8, 41, 2}, 4, 2));

  private static Wire weight(GraphBuilder graph, int... shape) {
    int size = Arrays.stream(shape).reduce(1, Math::multiplyExact);
    double[] values =
        new Random(graph.freshName("seed").hashCode()).doubles(size, -0.3, 0.3).toArray();
    return graph.constant("w", Tensor.of(values, shape).cast(FLOAT));
  }

  private static Model tagger(int opset) {
    GraphBuilder graph = new GraphBuilder("tagger", opset);
    Map<String, Attribute> size = Map.of("hidden_size", Attribute.of(H));
    Wire y =
        weight(graph, 60, 40)
            .apply("Gather", graph.input(ValueInfo.tensor("tokens", INT64, "T", "N")));
    y = y.apply("LSTM", size, weight(graph, 1, 4 * H, 40), weight(graph, 1, 4 * H, H)).squeeze(1);
    y = y.apply("GRU", size, weight(graph, 1, 3 * H, H), weight(graph, 1, 3 * H, H)).squeeze(1);
    y = y.matMul(weight(graph, H, 30)).reshape(-1, 30);
    y = y.apply("Gemm", Map.of("transB", Attribute.of(1)), weight(graph, 9, 30), weight(graph, 9));
    graph.output(y, ValueInfo.tensor("y", FLOAT, "rows", "9"));
    return graph.buildModel();
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 17})
  void theResultIsSmallAndCloseAndOnnxRuntimeRunsIt(int opset) {
    Model model = tagger(opset);
    Model small = Conversions.quantize(model);
    assertThat(ModelFiles.toBytes(small).length)
        .isLessThan(ModelFiles.toBytes(model).length * 3 / 10);
    Agreement.assertAgrees(small, model, TOKENS, new Tolerance(0, 2e-3));
    Agreement.assertAgrees(small, small, TOKENS, new Tolerance(0, 5e-4));
  }

  @Test
  void onlyDeclaredStatesStream() {
    assertThatThrownBy(() -> Session.open(Conversions.quantize(tagger(17))).stream())
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("DynamicQuantize");

    Session session = Session.open(Conversions.quantize(Conversions.exposeStates(tagger(17))));
    Map<String, String> pairs = new HashMap<>();
    Map<String, Tensor> inputs = new HashMap<>(TOKENS);
    for (String state : new String[] {"state_h_0", "state_c_0", "state_h_1"}) {
      pairs.put(state + "_out", state);
      inputs.put(state, Tensor.zeros(FLOAT, 1, 2, H));
    }
    SessionStream stream = session.stream(pairs);
    for (int chunk = 0; chunk < 2; chunk++) {
      Map<String, Tensor> byHand = session.run(inputs);
      pairs.forEach((output, input) -> inputs.put(input, byHand.get(output)));
      assertThat(stream.step(TOKENS).get("y")).isEqualTo(byHand.get("y"));
    }
  }

  @Test
  void aQuantisedLstmSaysHowToStreamAndTrainIt() {
    Model small =
        Conversions.quantize(
            NetworkBuilder.features(8).recurrent(RecurrentStack.lstm(H).withoutBias()).build());
    assertThatThrownBy(() -> Session.open(small).stream())
        .hasMessageContainingAll(
            "DynamicQuantizeLSTM", "Conversions.exposeStates and then Conversions.quantize");
    TrainingOptions options = TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(0.01));
    assertThatThrownBy(() -> Trainer.of(small, options))
        .hasMessageContaining("train its float original");
  }

  @Test
  void theStatesOfAQuantisedLstmArePairedUnlessItStepsBackward() {
    RecurrentStack stack = RecurrentStack.lstm(H).withInitialStates().withFinalStates();
    Map<String, String> pairs = Map.of("hn", "h0", "cn", "c0");
    assertThat(quantized(stack).statePairs().found()).isEqualTo(pairs);

    Session both = quantized(stack.withBothDirections());
    assertThat(both.statePairs().found()).isEmpty();
    assertThatThrownBy(() -> both.stream(pairs)).hasMessageContaining("bidirectional");
  }

  private static Session quantized(RecurrentStack stack) {
    return Session.open(Conversions.quantize(NetworkBuilder.features(8).recurrent(stack).build()));
  }

  @Test
  void anInfiniteWeightIsRefused() {
    GraphBuilder graph = new GraphBuilder("broken", 17);
    Wire w = graph.constant("w", Tensor.of(new float[] {1, 2, Float.POSITIVE_INFINITY, 4}, 4, 1));
    graph.output(
        graph.input(ValueInfo.tensor("x", FLOAT, "4")).matMul(w), ValueInfo.undeclared("y"));
    assertThatThrownBy(() -> Conversions.quantize(graph.buildModel()))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("\"w\" holds Infinity");
  }
}
