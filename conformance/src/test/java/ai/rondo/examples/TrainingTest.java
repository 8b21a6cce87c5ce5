package ai.rondo.examples;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Gradients;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/training.md. */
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
  void anOutputDependsOnNoLaterStep() {
    float[] byInput =
        gradients(MODEL, X, Tensor.of(new float[] {0, 1, 0}, 3, 1, 1)).get("input").toFloatArray();
    assertThat(byInput[0]).isNotZero();
    assertThat(byInput[2]).isZero();
  }
}
