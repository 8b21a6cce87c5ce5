package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The model's output is its one weight, perhaps activated, so a step shows the loss's gradient. */
class LossTest {
  private static final Tensor SCORES = doubles(0.5, -1, 2, 0, 1, 1).reshape(3, 2);

  private static Trainer trainer(Loss loss, String activation, Tensor weight) {
    Sketch s = new Sketch(17, 0);
    Model model = s.finish(List.of(s.op(activation, s.graph.constant("w", weight))));
    return Trainer.of(
        model, TrainingOptions.of(loss, Optimizer.sgd(1, 0)).withParameters(List.of("w")));
  }

  private static void check(Loss loss, String activation, Tensor target, double expected) {
    Trainer trainer = trainer(loss, activation, SCORES);
    assertThat(trainer.step(Map.of(), target)).isCloseTo(expected, within(1e-12));
    double[] after = trainer.parameters().get("w").toDoubleArray();
    for (int i = 0; i < after.length; i++) {
      double[] w = SCORES.toDoubleArray();
      double gradient = w[i] - after[i];
      w[i] += 1e-7;
      double moved = trainer(loss, activation, Tensor.of(w, 3, 2)).evaluate(Map.of(), target);
      assertThat(gradient).isCloseTo((moved - expected) / 1e-7, within(1e-6));
    }
  }

  private static double softplus(double x) {
    return Math.log1p(Math.exp(x));
  }

  @Test
  void meanSquaredError() {
    check(
        Loss.meanSquaredError(),
        "Identity",
        Tensor.of(new int[] {0, 0, 0, 1, 1, 1}, 3, 2),
        6.25 / 6);
  }

  @Test
  void crossEntropyIgnoresPaddingAndKnowsProbabilities() {
    double expected = (softplus(1.5) + softplus(0)) / 2;
    for (String activation : List.of("Identity", "LogSoftmax", "Softmax")) {
      check(Loss.crossEntropy(), activation, Tensor.of(new long[] {1, -100, 0}, 3), expected);
      check(Loss.crossEntropy(7), activation, Tensor.of(new long[] {1, 7, 0}, 3), expected);
    }
    check(Loss.crossEntropy(), "Identity", Tensor.of(new long[] {-1, -1, -1}, 3), 0);
  }

  @Test
  void binaryCrossEntropy() {
    Tensor target = doubles(1, 0, 1, 0.5, 0, 1).reshape(3, 2);
    double expected =
        (softplus(-0.5) + softplus(-1) + softplus(-2) + softplus(0) + softplus(1) + softplus(-1))
            / 6;
    check(Loss.binaryCrossEntropyWithLogits(), "Identity", target, expected);
    check(Loss.binaryCrossEntropy(), "Sigmoid", target, expected);
  }

  @Test
  void saturatedOutputsKeepTheLossFinite() {
    assertThat(
            trainer(Loss.binaryCrossEntropy(), "Sigmoid", doubles(800, -800))
                .step(Map.of(), doubles(0, 1)))
        .isEqualTo(100);
    assertThat(
            trainer(Loss.binaryCrossEntropyWithLogits(), "Identity", doubles(800, -800))
                .step(Map.of(), doubles(0, 1)))
        .isEqualTo(800);
  }

  @Test
  void targetsAndOutputsAreChecked() {
    assertThatThrownBy(
            () ->
                trainer(Loss.crossEntropy(), "Identity", SCORES)
                    .step(Map.of(), Tensor.of(new long[] {0, 2, 0}, 3)))
        .hasMessageContaining("label 1 is 2, expected a class from 0 to 1");
    assertThatThrownBy(
            () -> trainer(Loss.crossEntropy(), "Identity", SCORES).step(Map.of(), SCORES))
        .hasMessageContaining("integer labels");
    assertThatThrownBy(
            () ->
                trainer(Loss.binaryCrossEntropy(), "Identity", doubles(2))
                    .step(Map.of(), doubles(1)))
        .hasMessageContaining("the output holds 2.0, expected a probability");
  }

  @Test
  void theLastStepOfASoftmaxIsStillProbabilities() {
    GraphBuilder builder = new GraphBuilder("net", 17);
    Wire scores =
        builder
            .input(ValueInfo.tensor("x", ElementType.DOUBLE, "T", "1"))
            .matMul(builder.constant("w", Tensor.of(new double[] {0, Math.log(3)}, 1, 2)));
    builder.output(
        scores.apply("Softmax").apply("Gather", builder.ints(-1)), ValueInfo.undeclared("y"));
    Trainer trainer =
        Trainer.of(
            builder.buildModel(), TrainingOptions.of(Loss.crossEntropy(), Optimizer.adam(0.1)));
    assertThat(
            trainer.evaluate(
                Map.of("x", Tensor.of(new double[] {5, 1}, 2, 1)), Tensor.of(new long[] {0}, 1)))
        .isCloseTo(Math.log(4), within(1e-9));
  }
}
