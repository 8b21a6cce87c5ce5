package ai.rondo.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Follows the runs that tools/record_training_fixture.py recorded, within 1e-4 relative. */
class PyTorchTrainingTest {
  private static final Model MODEL = ModelFiles.read(Nets.resource("pytorch/model.onnx"));

  private static void follow(String run, Optimizer optimizer, double clipNorm) {
    Trainer trainer =
        Trainer.of(
            MODEL, TrainingOptions.of(Loss.meanSquaredError(), optimizer).withClipNorm(clipNorm));
    double[] expected = TensorFiles.read(Nets.resource("pytorch/" + run + ".npy")).toDoubleArray();
    assertThat(expected).hasSize(50);
    assertThat(expected[49]).isLessThan(0.9 * expected[4]);
    for (int step = 0; step < expected.length; step++) {
      double loss =
          trainer.step(
              Map.of("x", batch("inputs", step).reshape(10, 4, 3)), batch("targets", step));
      assertThat(loss).as("step " + step).isCloseTo(expected[step], withinPercentage(0.01));
    }
  }

  private static Tensor batch(String file, int step) {
    return Nets.part(
        TensorFiles.read(Nets.resource("pytorch/" + file + ".npy")), step % 5, step % 5 + 1);
  }

  @Test
  void adam() {
    follow("adam", Optimizer.adam(0.01), 0);
  }

  @Test
  void adamW() {
    follow("adamw", Optimizer.adamW(0.01, 0.3), 0);
  }

  @Test
  void sgdWithMomentumAndClipping() {
    follow("sgd", Optimizer.sgd(0.2, 0.9), 0.1);
  }

  @Test
  void theWeightsArePyTorchsParametersAndNotItsZeroStates() {
    assertThat(Gradients.weightsOf(MODEL))
        .hasSize(10)
        .allMatch(name -> name.matches("(lstm|head)\\.(weight|bias).*"));
  }
}
