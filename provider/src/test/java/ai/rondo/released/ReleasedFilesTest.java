package ai.rondo.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.SessionStream;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a release stored still opens, and the same values follow. Never write the files again. */
@ParameterizedClass
@ValueSource(strings = {"0.1.0", "0.2.0"})
class ReleasedFilesTest {
  private final Path folder;

  ReleasedFilesTest(String release) {
    folder = Path.of("src/test/resources/released", release);
  }

  @ParameterizedTest
  @FieldSource("ai.rondo.released.ReleasedFiles#STREAMS")
  void aSnapshotRestoresAndCanBeTakenAgain(String name) throws IOException {
    SessionStream restored = ReleasedFiles.stream(folder.resolve(name + ".onnx"));
    restored.restore(Files.readAllBytes(folder.resolve(name + ".snapshot")));
    SessionStream again = ReleasedFiles.stream(folder.resolve(name + ".onnx"));
    again.restore(restored.snapshot());
    assertFollows(restored.step(ReleasedFiles.chunk(2)).get("y"), name);
    assertFollows(again.step(ReleasedFiles.chunk(2)).get("y"), name);
  }

  @Test
  void aCheckpointResumes() {
    Trainer trainer = trainer("layers", ReleasedFiles.TRAINING);
    trainer.restoreCheckpoint(folder.resolve("layers.checkpoint"));
    assertFollows(ReleasedFiles.losses(trainer, 3, 7), "losses");
  }

  @Test
  void aCheckpointGoesOnTrainingTheWeightsThatItHolds(@TempDir Path temporary) {
    Trainer trainer = trainer("shared", ReleasedFiles.FREEZING);
    trainer.restoreCheckpoint(folder.resolve("shared.checkpoint"));
    trainer.saveCheckpoint(temporary.resolve("again"));
    assertFollows(ReleasedFiles.losses(trainer, 3, 7), "shared");

    Trainer again = trainer("shared", ReleasedFiles.FREEZING);
    again.restoreCheckpoint(temporary.resolve("again"));
    assertFollows(ReleasedFiles.losses(again, 3, 7), "shared");
  }

  @Test
  void aCheckpointThatTrainsAFrozenWeightIsRefused() {
    Trainer trainer = trainer("shared", ReleasedFiles.FREEZING.withFrozen(List.of("fc.*", "w")));
    assertThatThrownBy(() -> trainer.restoreCheckpoint(folder.resolve("shared.checkpoint")))
        .hasMessageContaining("other weights frozen");
  }

  @Test
  void aModelOfGradientOperatorsRuns() {
    assertFollows(ReleasedFiles.gradient(folder.resolve("gradients.onnx")), "gradients");
  }

  private Trainer trainer(String model, TrainingOptions options) {
    return Trainer.of(ModelFiles.read(folder.resolve(model + ".onnx")), options);
  }

  private void assertFollows(Tensor actual, String name) {
    assertThat(actual.toDoubleArray())
        .containsExactly(
            TensorFiles.read(folder.resolve(name + ".npy")).toDoubleArray(), within(1e-6));
  }
}
