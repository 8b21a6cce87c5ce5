package ai.rondo.recurrent;

import static ai.rondo.recurrent.Closeness.assertClose;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecurrentAttributesTest {
  @Test
  void takesActivationsInAnyCaseAndTheFirstOfAnRnnsTwo() {
    Map<String, Tensor> expected =
        Reference.run(node("RNN").with("activations", Attribute.texts("Relu")));
    assertClose(
        run(node("RNN").with("activations", Attribute.texts("rELU", "Tanh"))), expected, 1e-6);
  }

  @Test
  void missingParametersTakeTheStandaloneOperatorsDefaults() {
    RecurrentNode node =
        node("LSTM").with("activations", Attribute.texts("HardSigmoid", "LeakyRelu", "Elu"));
    Map<String, Tensor> actual = run(node);
    node.with("activation_alpha", Attribute.reals(0.2f, 0.01f, 1))
        .with("activation_beta", Attribute.reals(0.5f));
    assertClose(actual, Reference.run(node), 1e-6);
  }

  @Test
  void thresholdedReluIsZeroAtAlphaAndSoftplusStaysFinite() {
    RecurrentNode node =
        new RecurrentNode("RNN", 1, 2, 1, 1)
            .with("X", Tensor.of(new float[] {1, 1000}, 1, 2, 1))
            .with("W", Tensor.of(new float[] {1}, 1, 1, 1))
            .with("R", Tensor.zeros(FLOAT, 1, 1, 1));
    assertThat(run(node.with("activations", Attribute.texts("ThresholdedRelu"))))
        .containsEntry("Y_h", Tensor.of(new float[] {0, 1000}, 1, 2, 1));
    assertThat(run(node.with("activations", Attribute.texts("Softplus"))))
        .containsEntry("Y_h", Tensor.of(new float[] {1.3132616f, 1000}, 1, 2, 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM", "SRU"})
  void infersHiddenSize(String kind) {
    RecurrentNode node = node(kind);
    node.attributes.remove("hidden_size");
    assertClose(run(node), Reference.run(node), 1e-6);
    node.inputs.remove("B");
    assertClose(run(node), Reference.run(node), 1e-6);
  }

  @Test
  void refusesToGuessAnSrusHiddenSize() {
    RecurrentNode node = new RandomNodes(1).plain("SRU", 2, 1, 4, 3, "forward");
    node.attributes.remove("hidden_size");
    node.inputs.remove("B");
    assertRunFails(
        node, "hidden_size is missing, and cannot be told from W, which is float[1,12,4]");
  }

  @Test
  void refusesBadAttributesAtLoad() {
    assertLoadFails(
        node("GRU").with("clip", Attribute.of(0f)), "clip is 0.0, expected more than 0");
    assertLoadFails(
        node("GRU").with("hidden_size", Attribute.of(-1)), "hidden_size is -1, expected 1 to");
    assertLoadFails(node("GRU").with("direction", Attribute.of("up")), "direction is \"up\"");
    assertLoadFails(node("GRU").with("layout", Attribute.of(2)), "layout is 2");
    assertLoadFails(
        node("GRU").with("activations", Attribute.texts("Tanh")),
        "activations is [Tanh], expected 2 for each");
    assertLoadFails(
        node("RNN").with("activations", Attribute.texts("Swish")), "activations has \"Swish\"");
    assertLoadFails(
        node("RNN").with("activations", Attribute.texts("Affine")),
        "activation_alpha has no value for Affine");
  }

  @Test
  void refusesBadConstantsAtLoad() {
    assertLoadFails(
        node("LSTM").with("W", Tensor.zeros(FLOAT, 1, 12, 3)),
        "LSTM \"layer\": W is float[1,12,3], expected [1,16,3] for hidden_size 4");
    assertLoadFails(
        node("LSTM").with("W", Tensor.zeros(FLOAT, 16, 3)),
        "W is float[16,3], expected [1,16,I] for hidden_size 4");
    assertLoadFails(
        node("GRU").with("R", Tensor.zeros(FLOAT, 2, 12, 4)),
        "R is float[2,12,4], expected [1,12,4]");
    assertLoadFails(
        node("RNN").with("B", Tensor.zeros(FLOAT, 1, 4)), "B is float[1,4], expected [1,8]");
    assertLoadFails(
        node("SRU").with("W", Tensor.zeros(FLOAT, 1, 12, 3)),
        "W is float[1,12,3], which has no skip block");
  }

  @Test
  void refusesBadInputsAtRunTime() {
    assertRunFails(
        node("RNN").with("X", Tensor.zeros(FLOAT, 5, 3)), "X is float[5,3], expected [T,N,3]");
    assertRunFails(
        node("RNN").with("X", Tensor.zeros(FLOAT, 5, 2, 7)),
        "X is float[5,2,7], expected [5,2,3] for W float[1,4,3]");
    assertRunFails(
        node("LSTM").with("initial_c", Tensor.zeros(FLOAT, 1, 3, 4)),
        "initial_c is float[1,3,4], expected [1,2,4]");
    assertRunFails(
        node("SRU").with("mask", Tensor.zeros(FLOAT, 4)), "mask is float[4], expected [2,4]");
    assertRunFails(
        node("GRU").with("sequence_lens", Tensor.of(new int[] {5}, 1)),
        "sequence_lens is int32[1], expected [2]");
    assertRunFails(
        node("GRU").with("sequence_lens", Tensor.of(new int[] {5, 6}, 2)),
        "sequence_lens is 6 for batch row 1, expected 0 to 5");
    assertRunFails(
        node("GRU").with("sequence_lens", Tensor.of(new int[] {-1, 2}, 2)),
        "sequence_lens is -1 for batch row 0");
  }

  @Test
  void refusesGradientsThatDoNotFit() {
    RecurrentNode node = node("RNN");
    assertThatThrownBy(() -> Session.open(node.gradientModel(FLOAT, List.of("initial_h"))))
        .hasMessageContaining("gradient of initial_h, which is omitted");
    Map<String, Tensor> feeds = node.feeds(FLOAT);
    feeds.put("dY", Tensor.zeros(FLOAT, 5, 2, 4));
    feeds.put("dY_h", Tensor.zeros(FLOAT, 1, 2, 4));
    assertThatThrownBy(() -> Session.open(node.gradientModel(FLOAT, List.of("X"))).run(feeds))
        .hasMessageContaining("dY is float[5,2,4], expected float[5,1,2,4]");
  }

  private static RecurrentNode node(String kind) {
    return new RandomNodes(1).plain(kind, 5, 2, 3, 4, "forward");
  }

  private static Map<String, Tensor> run(RecurrentNode node) {
    return Session.open(node.model(FLOAT)).run(node.feeds(FLOAT));
  }

  private static void assertLoadFails(RecurrentNode node, String message) {
    assertThatThrownBy(() -> Session.open(node.model(FLOAT)))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining(message);
  }

  private static void assertRunFails(RecurrentNode node, String message) {
    assertThatThrownBy(() -> run(node))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining(message);
  }
}
