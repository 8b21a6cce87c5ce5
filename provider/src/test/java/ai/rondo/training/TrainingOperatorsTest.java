package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class TrainingOperatorsTest {
  private static final String DOMAIN = "ai.onnx.preview.training::";

  private static double[] run(Function<Sketch, List<Wire>> graph) {
    Sketch s = new Sketch(17, 0);
    return Session.open(s.finish(graph.apply(s))).run(s.inputs).values().stream()
        .flatMapToDouble(y -> Arrays.stream(y.toDoubleArray()))
        .toArray();
  }

  @Test
  void dropoutKeepsItsShareAndRepeatsOnlyWithASeed() {
    Function<String, double[]> mask =
        text -> run(s -> s.op(text, 2, s.x(10_000), s.real(0.25), s.truth(true)).subList(1, 2));
    assertThat(Arrays.stream(mask.apply("Dropout seed=1")).sum()).isCloseTo(7500, within(150.0));
    assertThat(mask.apply("Dropout seed=1"))
        .isEqualTo(mask.apply("Dropout seed=1"))
        .isNotEqualTo(mask.apply("Dropout seed=2"));
    assertThat(mask.apply("Dropout")).isNotEqualTo(mask.apply("Dropout"));
    assertThat(run(s -> s.op("Dropout", 2, s.given(doubles(3, 4)), s.real(0.9))))
        .containsExactly(3, 4, 1, 1);
    assertThatThrownBy(() -> run(s -> s.op("Dropout", 1, s.x(2), s.real(1), s.truth(true))))
        .hasMessageContaining("ratio is 1.0");
  }

  @Test
  void lossesWeighAndIgnoreLabels() {
    Tensor scores = doubles(-1, -2, -3, -4, -5, -6).reshape(3, 2);
    assertThat(
            run(
                s ->
                    s.op(
                        "NegativeLogLikelihoodLoss ignore_index=9",
                        1,
                        s.given(scores),
                        s.ints(1, 9, 0),
                        s.given(doubles(1, 3)))))
        .containsExactly((3 * 2 + 5) / 4.0);
    assertThat(
            run(
                s ->
                    s.op(
                        "SoftmaxCrossEntropyLoss reduction=sum",
                        1,
                        s.given(scores),
                        s.ints(0, 0, 1)))[0])
        .isCloseTo(3 * Math.log1p(Math.exp(-1)) + 1, within(1e-12));
    assertThatThrownBy(
            () -> run(s -> s.op("SoftmaxCrossEntropyLoss", 1, s.given(scores), s.ints(0, 2, 1))))
        .hasMessageContaining("label 1 is 2");
    assertThatThrownBy(
            () -> run(s -> s.op("SoftmaxCrossEntropyLoss", 1, s.given(scores), s.ints(0))))
        .hasMessageContaining("expected [3]");
  }

  @Test
  void optimizersTakeOneStep() {
    // Each has the weight 1 and the gradient 2.
    assertThat(
            run(
                s ->
                    s.op(
                        DOMAIN + "Adagrad decay_factor=1.0 epsilon=0.0",
                        2,
                        s.real(0.6),
                        s.integer(1),
                        s.real(1),
                        s.real(2),
                        s.real(5))))
        .containsExactly(new double[] {0.8, 9}, within(1e-12));
    assertThat(
            run(
                s ->
                    s.op(
                        DOMAIN + "Adam alpha=0.5 beta=0.75 epsilon=0.0",
                        3,
                        s.real(0.1),
                        s.integer(1),
                        s.real(1),
                        s.real(2),
                        s.real(0),
                        s.real(0))))
        .containsExactly(new double[] {0.9, 1, 1}, within(1e-12));
    assertThat(
            run(
                s ->
                    s.op(
                        DOMAIN + "Momentum alpha=0.5 beta=0.5 mode=nesterov norm_coefficient=2.0",
                        2,
                        s.real(0.1),
                        s.integer(1),
                        s.real(1),
                        s.real(2),
                        s.real(4))))
        .containsExactly(new double[] {0.4, 4}, within(1e-12));
    assertThatThrownBy(
            () ->
                run(s -> s.op(DOMAIN + "Adam", 2, s.real(0.1), s.integer(1), s.x(), s.x(), s.x())))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("2 + 4n");
  }
}
