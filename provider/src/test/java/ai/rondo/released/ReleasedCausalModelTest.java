package ai.rondo.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.InvalidDataException;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * Release 0.1.0 streamed a causal convolution behind a computed Reshape without its past frames.
 * What it stored for such a model still opens, and its next step gives what the release's did.
 */
class ReleasedCausalModelTest {
  private static final Path FOLDER = Path.of("src/test/resources/released/0.1.0");
  private static final Map<String, Tensor> NEXT = Map.of("x", seeded(5, 6, 1, 2, 3));

  private static Tensor seeded(int seed, int size, int... shape) {
    return Tensor.of(new Random(seed).doubles(size, -0.8, 0.8).toArray(), shape)
        .cast(ElementType.FLOAT);
  }

  @Test
  void aSnapshotRestoresAndSaysThatItHasNoLastStep() throws IOException {
    SessionStream stream = Session.open(FOLDER.resolve("causal.onnx")).stream();
    stream.restore(Files.readAllBytes(FOLDER.resolve("causal.snapshot")));
    Map<String, Tensor> empty = Map.of("x", seeded(0, 0, 1, 2, 0));
    assertThatThrownBy(() -> stream.step(empty))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("at least one step");
    Map<String, Tensor> outputs = stream.step(NEXT);
    assertThat(outputs.get("y").toFloatArray())
        .containsExactly(new float[] {-0.059615422f, -0.43243074f}, within(1e-6f));
    assertThat(stream.step(empty)).isEqualTo(outputs);
  }

  /** Release 0.2.0 wrote these files as {@link ReleasedFiles} writes those of its streams. */
  @Test
  void theCacheOfAConvolutionRestores() throws IOException {
    Path folder = FOLDER.resolveSibling("0.2.0");
    SessionStream stream = ReleasedFiles.stream(folder.resolve("cached.onnx"));
    stream.restore(Files.readAllBytes(folder.resolve("cached.snapshot")));
    assertThat(stream.step(ReleasedFiles.chunk(2)).get("y").toFloatArray())
        .containsExactly(
            TensorFiles.read(folder.resolve("cached.npy")).toFloatArray(), within(1e-6f));
  }

  @Test
  void aCheckpointResumes() {
    Trainer trainer =
        Trainer.of(
            ModelFiles.read(FOLDER.resolve("causal.onnx")),
            TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.1, 0)).withCarriedState());
    trainer.restoreCheckpoint(FOLDER.resolve("causal.checkpoint"));
    assertThat(trainer.step(NEXT, seeded(6, 2, 1, 2))).isCloseTo(0.17885843516656322, within(1e-6));
  }
}
