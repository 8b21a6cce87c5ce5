package ai.rondo.models;

import static ai.rondo.models.Fixtures.assertClose;
import static ai.rondo.models.Fixtures.operators;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NetworkBuilderTest {
  private static NetworkBuilder tagger() {
    return NetworkBuilder.embedding(11, 4)
        .layout(SequenceLayout.BATCH_FIRST)
        .lengths()
        .recurrent(
            RecurrentStack.sru(3)
                .withLayers(3)
                .withBothDirections()
                .withDropout(0.25f)
                .withFinalStates())
        .recurrent(RecurrentStack.gru(5).withoutBias().withFinalStates())
        .lastStep()
        .linear(2);
  }

  private static float[] output(NetworkBuilder network, float[] input, int... shape) {
    return Session.open(network.build())
        .run(Map.of("input", Tensor.of(input, shape)))
        .get("output")
        .toFloatArray();
  }

  @Test
  void aSummaryJoinsBothFinalStates() {
    RecurrentStack stack = RecurrentStack.gru(3).withBothDirections().withFinalStates();
    Map<String, Tensor> outputs =
        run(
            NetworkBuilder.embedding(11, 4)
                .layout(SequenceLayout.BATCH_FIRST)
                .lengths()
                .recurrent(stack)
                .summary(),
            new long[] {1, 2, 3, 4, 5, 6, 0, 0},
            4,
            2);
    float[] states = outputs.get("hn").toFloatArray();
    float[] joined = new float[12];
    for (int i = 0; i < 12; i++) {
      joined[i] = states[i % 6 / 3 * 6 + i / 6 * 3 + i % 3];
    }
    assertThat(outputs.get("output")).isEqualTo(Tensor.of(joined, 2, 6));
    assertThatThrownBy(
            () -> NetworkBuilder.features(1).recurrent(stack).linear(4).summary().build())
        .hasMessageContaining("mixes the two directions");
  }

  @Test
  void aCausalConvolutionSeesOnlyThePast() {
    NetworkBuilder network = NetworkBuilder.features(1).causalConvolution(1, 2, 3);
    Map<String, Tensor> weights = network.build().graph().initializers();
    float[] taps = weights.get("conv.weight").toFloatArray();
    float bias = weights.get("conv.bias").toFloatArray()[0];
    assertThat(output(network, new float[] {0, 1, 0, 0, 0}, 5, 1, 1))
        .containsExactly(bias, bias + taps[1], bias, bias, bias + taps[0]);
  }

  @Test
  void normalisationAndSoftmaxWorkOnEachStepsFeatures() {
    float[] twoSteps = {1, 50, 3, 10};
    NetworkBuilder network =
        NetworkBuilder.features(2).layout(SequenceLayout.TIME_LAST).layerNorm();
    assertThat(output(network, twoSteps, 1, 2, 2))
        .containsExactly(new float[] {-1, 1, 1, -1}, within(1e-4f));
    float high = (float) Fixtures.sigmoid(2);
    assertThat(output(network.softmax(), twoSteps, 1, 2, 2))
        .containsExactly(new float[] {1 - high, high, high, 1 - high}, within(1e-4f));
  }

  private static Map<String, Tensor> run(NetworkBuilder network, long[] tokens, int... lengths) {
    return Session.open(network.build())
        .run(
            Map.of(
                "input",
                Tensor.of(tokens, lengths.length, tokens.length / lengths.length),
                "lengths",
                Tensor.of(lengths, lengths.length)));
  }

  @Test
  void aStackIsNotChangedByItsCopies() {
    RecurrentStack stack = RecurrentStack.gru(2);
    NetworkBuilder early = NetworkBuilder.features(3).recurrent(stack);
    Model deeper =
        NetworkBuilder.features(3).recurrent(stack.withLayers(2).withBothDirections()).build();
    assertThat(early.build())
        .isEqualTo(NetworkBuilder.features(3).recurrent(RecurrentStack.gru(2)).build())
        .isNotEqualTo(deeper);
  }

  @Test
  void declaresItsSignature() {
    Graph graph = tagger().build().graph();
    assertThat(graph.inputs())
        .map(ValueInfo::toString)
        .containsExactly("input: int64[N,T]", "lengths: int32[N]");
    assertThat(graph.outputs())
        .map(ValueInfo::toString)
        .containsExactly("output: float[N,2]", "cn: float[3,N,6]", "rnn2.hn: float[1,N,5]");
    assertThat(graph.initializers())
        .containsKeys("embedding.weight", "rnn.l2.B", "rnn2.l0.R", "linear.bias")
        .doesNotContainKey("rnn2.l0.B");
  }

  @Test
  void putsDropoutOnlyBetweenLayers() {
    assertThat(operators(tagger().build()))
        .filteredOn(Set.of("Dropout", "ai.rondo::SRU")::contains)
        .containsExactly("ai.rondo::SRU", "Dropout", "ai.rondo::SRU", "Dropout", "ai.rondo::SRU");
  }

  @Test
  void theSeedDecidesEveryByte() {
    byte[] bytes = ModelFiles.toBytes(tagger().seed(7).build());
    assertThat(bytes)
        .isEqualTo(ModelFiles.toBytes(tagger().seed(7).build()))
        .isNotEqualTo(ModelFiles.toBytes(tagger().seed(8).build()));
  }

  @Test
  void paddingDoesNotReachTheLastStep() {
    assertClose(
        run(tagger(), new long[] {1, 2, 3, 9, 9}, 3).get("output"),
        run(tagger(), new long[] {1, 2, 3}, 3).get("output"));
  }

  @Test
  void theLastStepOfBothDirectionsIsEachOnesFinalState() {
    RecurrentStack stack = RecurrentStack.gru(2).withBothDirections().withFinalStates();
    Map<String, Tensor> results =
        run(
            NetworkBuilder.embedding(9, 3)
                .layout(SequenceLayout.BATCH_FIRST)
                .lengths()
                .recurrent(stack)
                .lastStep(),
            new long[] {1, 2, 3, 8},
            3);
    assertClose(results.get("output"), results.get("hn").reshape(1, 4));
    assertThatThrownBy(
            () -> NetworkBuilder.features(1).recurrent(stack).linear(2).lastStep().build())
        .hasMessageContaining("lastStep() comes after a layer that mixes");
  }

  @Test
  void weightNormStartsFromTheSameFunction() {
    NetworkBuilder normalized =
        tagger().weightNorm("embedding.weight", "rnn.l1.W", "rnn2.l0.R", "linear.weight");
    long[] tokens = {4, 0, 10, 7};
    assertThat(operators(normalized.build())).filteredOn("ai.rondo::WeightNorm"::equals).hasSize(4);
    assertClose(
        run(normalized, tokens, 2, 1).get("output"), run(tagger(), tokens, 2, 1).get("output"));
  }

  @Test
  void takesGivenTablesAndMatrices() {
    Model model =
        NetworkBuilder.embedding(Tensor.of(new float[] {1, 2, 3, 4}, 2, 2))
            .linear(
                Tensor.of(new float[] {1, 0, 1, -1, 0, 2}, 3, 2),
                Tensor.of(new float[] {10, 0, 0}, 3))
            .activation(Activation.RELU)
            .dropout(0.5f)
            .lastStep()
            .linearWithoutBias(Tensor.of(new double[] {1, 100, 2}, 1, 3))
            .build();
    Tensor output =
        Session.open(model).run(Map.of("input", Tensor.of(new long[] {0, 1}, 2, 1))).get("output");
    assertThat(output).isEqualTo(Tensor.of(new float[] {13 + 2 * 8}, 1, 1));
  }

  @Test
  void saysWhatDoesNotFit() {
    assertThatThrownBy(() -> tagger().weightNorm("rnn.l0.R").build())
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContainingAll("\"rnn.l0.R\"", "rnn2.l0.R");
    assertThatThrownBy(() -> tagger().recurrent(RecurrentStack.rnn(2)).build())
        .hasMessageContaining("after lastStep()");
    assertThatThrownBy(() -> RecurrentStack.lstm(0))
        .hasMessage("the hidden size is 0, expected at least 1");
    assertThatThrownBy(() -> RecurrentStack.lstm(2).withDropout(1))
        .hasMessageContaining("ratio is 1.0");
    assertThatThrownBy(() -> RecurrentStack.gru(2).withActivation(Activation.RELU))
        .hasMessageContaining("for GRU");
    assertThatThrownBy(() -> RecurrentStack.gru(2).withMask(RecurrentStack.Mask.CELL))
        .hasMessageContaining("only SRU");
    assertThatThrownBy(
            () ->
                NetworkBuilder.features(1)
                    .recurrent(RecurrentStack.lstm(Integer.MAX_VALUE))
                    .build())
        .isInstanceOf(LimitExceededException.class);
  }
}
