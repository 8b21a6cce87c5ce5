package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.CtcDecoder;
import ai.rondo.training.Gradients;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Target;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/training.md, losses.md and gradients.md. */
class TrainingTest {
  private record Batch(Tensor input, Tensor target) {}

  private static final Model MODEL =
      NetworkBuilder.features(1).recurrent(RecurrentStack.lstm(4)).linear(1).build();
  private static final Tensor X = Tensor.of(new float[] {1, 2, 3}, 3, 1, 1);

  private static void fineTune(Path source, List<Batch> batches, Path destination) {
    TrainingOptions options =
        TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(1e-3)).withClipNorm(1);
    Trainer trainer = Trainer.of(ModelFiles.read(source), options);
    for (Batch batch : batches) {
      trainer.step(Map.of("input", batch.input()), batch.target());
    }
    ModelFiles.write(trainer.model(), destination);
  }

  private static Map<String, Tensor> gradients(Model model, Tensor x, Tensor dOutput) {
    Gradients gradients = Gradients.of(model, List.of("output"), List.of("input", "rnn.l0.R"));
    return gradients.compute(Map.of("input", x), Map.of("output", dOutput));
  }

  @Test
  void fineTuningMovesTheOutputTowardsTheTarget(@TempDir Path folder) {
    ModelFiles.write(MODEL, folder.resolve("before.onnx"));
    fineTune(
        folder.resolve("before.onnx"),
        List.of(new Batch(X, X), new Batch(X, X)),
        folder.resolve("after.onnx"));
    Function<String, Float> last =
        name ->
            Session.open(folder.resolve(name))
                .run(Map.of("input", X))
                .get("output")
                .toFloatArray()[2];
    assertThat(last.apply("after.onnx")).isGreaterThan(last.apply("before.onnx"));
  }

  @Test
  void aMaskedTargetMayHoldAnything() {
    Trainer trainer =
        Trainer.of(MODEL, TrainingOptions.of(Loss.meanAbsoluteError(), Optimizer.adam(0.01)));
    Tensor x = X;
    Tensor y = Tensor.of(new float[] {1, 2, Float.NaN}, 3, 1, 1);
    Tensor mask = Tensor.of(new boolean[] {true, true, false}, 3, 1);
    double before = trainer.evaluate(Map.of("input", x), Target.of(y).withWeights(mask));
    trainer.step(Map.of("input", x), Target.of(y).withWeights(mask));
    assertThat(trainer.evaluate(Map.of("input", x), Target.of(y).withWeights(mask)))
        .isLessThan(before);
  }

  @Test
  void ctcLearnsToSpell() {
    Model model = NetworkBuilder.features(1).recurrent(RecurrentStack.lstm(8)).linear(3).build();
    Map<String, Tensor> inputs = Map.of("input", X);
    Tensor labels = Tensor.of(new int[] {2, 1, 1}, 1, 3);
    Tensor counts = Tensor.of(new int[] {2}, 1);
    Trainer trainer = Trainer.of(model, TrainingOptions.of(Loss.ctc(0), Optimizer.adam(0.05)));
    for (int step = 0; step < 60; step++) {
      trainer.step(inputs, Target.of(labels).withLabelCounts(counts));
    }
    Tensor scores = trainer.predict(inputs).get("output");
    List<int[]> texts = CtcDecoder.greedy(/* blank= */ 0, /* timeAxis= */ 0).decode(scores);
    assertThat(texts).containsExactly(new int[] {2, 1});
  }

  private static double twoLosses(
      Model model, Map<String, Tensor> inputs, Tensor prices, Tensor trends) {
    Loss relative = Loss.custom("relative", (builder, y, t) -> y.sub(t).div(t).apply("Abs"));
    TrainingOptions options =
        TrainingOptions.of(relative, Optimizer.adam(0.01))
            .withOutput("price")
            .withAddedLoss("trend", Loss.crossEntropy().times(0.3));
    Trainer trainer = Trainer.of(model, options);
    return trainer.step(inputs, Map.of("price", Target.of(prices), "trend", Target.of(trends)));
  }

  @Test
  void lossesAddUp() {
    GraphBuilder builder = new GraphBuilder("market", 17);
    Wire y =
        builder
            .input(ValueInfo.undeclared("x"))
            .matMul(builder.constant("w", Tensor.of(new float[] {3, 3}, 1, 2)));
    builder.output(y, ValueInfo.undeclared("price"));
    builder.output(y, ValueInfo.undeclared("trend"));
    Map<String, Tensor> inputs = Map.of("x", Tensor.of(new float[] {1}, 1, 1));
    Tensor prices = Tensor.of(new float[] {2, 6}, 1, 2);
    assertThat(twoLosses(builder.buildModel(), inputs, prices, Tensor.of(new int[] {1}, 1)))
        .isCloseTo(0.5 + 0.3 * Math.log(2), within(1e-6));
  }

  @Test
  void anOutputDependsOnNoLaterStep() {
    float[] byInput =
        gradients(MODEL, X, Tensor.of(new float[] {0, 1, 0}, 3, 1, 1)).get("input").toFloatArray();
    assertThat(byInput[0]).isNotZero();
    assertThat(byInput[2]).isZero();
  }
}
