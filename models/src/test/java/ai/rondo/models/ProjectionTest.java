package ai.rondo.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Gradients;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An LSTM with a projection, at sizes that fill no whole vector. */
class ProjectionTest {
  private final Fixtures fixtures = new Fixtures();

  private static Model network(int hidden, int projected) {
    return NetworkBuilder.features(3)
        .lengths()
        .recurrent(
            RecurrentStack.lstm(hidden)
                .withProjection(projected)
                .withLayers(2)
                .withBothDirections())
        .build();
  }

  @ParameterizedTest
  @CsvSource({"70, 33", "37, 37", "5, 1"})
  void hasTheGradientsOfItsPortableForm(int hidden, int projected) {
    Model model = network(hidden, projected);
    Map<String, Tensor> inputs =
        Map.of("input", fixtures.random(9, 4, 3), "lengths", Tensor.of(new int[] {4, 9, 0, 7}, 4));
    Map<String, Tensor> seeds = Map.of("output", fixtures.random(9, 4, 2 * projected));
    List<String> by = new ArrayList<>(Gradients.weightsOf(model));
    assertThat(by).contains("rnn.l0.Wp", "rnn.l1.Wp");
    by.add("input");

    Map<String, Tensor> actual = Gradients.of(model, List.of("output"), by).compute(inputs, seeds);

    Gradients.of(Conversions.portable(model), List.of("output"), by)
        .compute(inputs, seeds)
        .forEach(
            (name, expected) ->
                assertThat(actual.get(name).toFloatArray())
                    .as(name)
                    .containsExactly(expected.toFloatArray(), within(1e-5f)));
  }

  @Test
  void givesTheSameBitsOnAnyNumberOfThreads() {
    Model model = network(200, 150);
    Map<String, Tensor> inputs =
        Map.of("input", fixtures.random(6, 3, 3), "lengths", Tensor.of(new int[] {6, 2, 6}, 3));
    assertThat(Session.open(model, SessionOptions.defaults().withThreads(4)).run(inputs))
        .isEqualTo(Session.open(model, SessionOptions.defaults().withThreads(1)).run(inputs));
  }

  @Test
  void refusesSizesThatDoNotFit() {
    assertThatThrownBy(() -> RecurrentStack.gru(4).withProjection(2))
        .hasMessageContaining("only LSTM");
    assertThatThrownBy(() -> RecurrentStack.lstm(4).withProjection(5)).hasMessageContaining("1 to");
    assertThatThrownBy(
            () ->
                LayerWeights.pytorchProjected(
                    fixtures.random(12, 3), fixtures.random(12, 2), fixtures.random(2, 4)))
        .hasMessageContaining("expected [4H,P] and [P,H]");
    assertThatThrownBy(() -> Session.open(withProjectedSize(3)))
        .hasMessageContaining("expected [2,16,3] for hidden_size 4 and proj_size 3");
    assertThatThrownBy(() -> Session.open(withProjectedSize(5)))
        .hasMessageContaining("proj_size is 5, expected at most hidden_size");
  }

  private static Model withProjectedSize(int size) {
    Model model = network(4, 2);
    return model.withGraph(
        model
            .graph()
            .withNodes(
                model.graph().nodes().stream()
                    .map(
                        node ->
                            node.opType().equals("ProjectedLSTM")
                                ? node.withAttribute("proj_size", Attribute.of(size))
                                : node)
                    .toList()));
  }

  @Test
  void takesPyTorchsArrays() {
    LayerWeights layer =
        LayerWeights.pytorchProjected(
            fixtures.random(16, 3), fixtures.random(16, 2), fixtures.random(2, 4));
    assertThat(layer).hasToString("LSTM(input 3, hidden 4, projected to 2)");
  }
}
