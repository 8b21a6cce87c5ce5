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
    return Probe.trainer(loss, activation, weight);
  }

  private static void check(Loss loss, String activation, Tensor target, double expected) {
    Probe.check(loss, activation, SCORES, Target.of(target), expected);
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
  void absoluteErrorAndHuber() {
    Tensor target = doubles(0, 0, 0, 0.25, 3, 0.5).reshape(3, 2);
    check(Loss.meanAbsoluteError(), "Identity", target, 6.25 / 6);
    // The distances are 0.5, 1, 2, 0.25, 2 and 0.5.
    double quadratic = (0.25 + 0.0625 + 0.25) / 2;
    check(Loss.huber(0.75), "Identity", target, (quadratic + 0.75 * (5 - 3 * 0.375)) / 6);
    assertThatThrownBy(() -> Loss.huber(0)).hasMessageContaining("expected more than 0");
  }

  @Test
  void aLossOfTheCallersOwn() {
    Loss product = Loss.custom("product", (builder, y, t) -> y.mul(y).mul(t));
    Tensor target = Tensor.of(new float[] {4, 1, 1, 1, 2, 0}, 3, 2);
    check(product, "Identity", target, 8.0 / 6);
    Tensor padded = doubles(4, 1, Double.NaN, Double.NaN, 2, 0).reshape(3, 2);
    Probe.check(product, "Identity", SCORES, Target.of(padded).withWeights(doubles(1, 0, 3)), 1);
  }

  @Test
  void labelsMayBeOfAnyIntegerType() {
    double expected = (softplus(-1.5) + softplus(2) + softplus(0)) / 3;
    for (ElementType type : List.of(ElementType.INT8, ElementType.UINT8, ElementType.UINT16)) {
      check(
          Loss.crossEntropy(), "Identity", Tensor.of(new long[] {0, 1, 1}, 3).cast(type), expected);
    }
  }

  @Test
  void classesMayLieAlongAnyAxis() {
    Tensor labels = Tensor.of(new long[] {1, 2}, 2);
    double first = Math.log(Math.exp(0.5) + Math.exp(2) + Math.E) - 2;
    double second = Math.log(Math.exp(-1) + 1 + Math.E) - 1;
    check(Loss.crossEntropy().withClassAxis(0), "Identity", labels, (first + second) / 2);
    check(Loss.crossEntropy(), "Softmax axis=0", labels, (first + second) / 2);
    check(Loss.crossEntropy(), "LogSoftmax axis=-2", labels, (first + second) / 2);
    assertThatThrownBy(() -> check(Loss.crossEntropy(), "Identity", labels, 0))
        .hasMessage(
            "the loss of \"y0\": the target is int64[2], expected [3] for the output double[3,2];"
                + " it fits if the class axis is set to 0 with Loss.withClassAxis");
  }

  @Test
  void classWeights() {
    Tensor labels = Tensor.of(new long[] {1, 0, 0}, 3);
    double expected = (3 * softplus(1.5) + 0.5 * softplus(-2) + 0.5 * softplus(0)) / 4;
    check(Loss.crossEntropy().withClassWeights(0.5, 3), "Identity", labels, expected);
    Tensor zeros = Tensor.zeros(ElementType.DOUBLE, 3, 2);
    check(Loss.meanSquaredError().withClassWeights(0, 2), "Identity", zeros, 2.0 / 3);
    assertThatThrownBy(() -> check(Loss.crossEntropy().withClassWeights(1), "Identity", labels, 0))
        .hasMessageContaining("there are 1 class weights, expected 2");
  }

  @Test
  void anIntegerOutputSuggestsTheScoresBehindIt() {
    Sketch s = new Sketch(17, 0);
    Wire scores = s.x(1, 3).matMul(s.constant(SCORES));
    s.graph.output(s.op("ArgMax axis=1", scores), ValueInfo.tensor("id", ElementType.INT64, "N"));
    Model model = s.graph.buildModel();
    TrainingOptions options = TrainingOptions.of(Loss.crossEntropy(), Optimizer.adam(0.1));
    assertThatThrownBy(() -> Trainer.of(model, options))
        .hasMessageContainingAll("\"id\" is int64[N]", "train on \"" + scores + "\"");
    assertThat(Trainer.of(model, options.withOutput(scores.name())).predict(s.inputs))
        .containsOnlyKeys("id", scores.name());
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
  void probabilitiesAreNotTakenForLogits() {
    assertThatThrownBy(() -> trainer(Loss.binaryCrossEntropyWithLogits(), "Sigmoid", SCORES))
        .hasMessageContainingAll("a Sigmoid node", "Loss.binaryCrossEntropy");
    assertThatThrownBy(() -> trainer(Loss.crossEntropy(), "Sigmoid", SCORES))
        .hasMessageContaining("TrainingOptions.withOutput(\"w\")");
  }

  @Test
  void aConfidentlyWrongSoftmaxStillLearns() {
    Trainer trainer = trainer(Loss.crossEntropy(), "Softmax", Tensor.of(new float[] {60, 0}, 1, 2));
    trainer.step(Map.of(), Tensor.of(new long[] {1}, 1));
    assertThat(trainer.parameters().get("w").toFloatArray())
        .containsExactly(new float[] {59, 1}, within(1e-4f));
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
