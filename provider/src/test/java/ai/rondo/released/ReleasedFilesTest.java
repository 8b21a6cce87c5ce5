package ai.rondo.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.SessionStream;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What release 0.1.0 stored still opens, and the same values follow. Never write it again. */
class ReleasedFilesTest {
  private static final Path FOLDER = Path.of("src/test/resources/released/0.1.0");

  @ParameterizedTest
  @FieldSource("ai.rondo.released.ReleasedFiles#STREAMS")
  void aSnapshotRestores(String name) throws IOException {
    assertFollows(restored(name).step(ReleasedFiles.chunk(2)).get("y"), name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"layers", "types", "function"})
  void aSnapshotIsWrittenWithTheSameBytes(String name) throws IOException {
    assertThat(FOLDER.resolve(name + ".snapshot")).hasBinaryContent(restored(name).snapshot());
  }

  @Test
  void theFingerprintOfAGradientNodeIsNotThatOfItsExpansion() throws IOException {
    byte[] snapshot = restored("learner").snapshot();
    assertThat(snapshot).isNotEqualTo(Files.readAllBytes(FOLDER.resolve("learner.snapshot")));
    SessionStream stream = ReleasedFiles.stream(FOLDER.resolve("learner.onnx"));
    stream.restore(snapshot);
    assertFollows(stream.step(ReleasedFiles.chunk(2)).get("y"), "learner");
  }

  @Test
  void aCheckpointResumesAndIsWrittenWithTheSameBytes(@TempDir Path folder) {
    Trainer trainer =
        Trainer.of(ModelFiles.read(FOLDER.resolve("layers.onnx")), ReleasedFiles.TRAINING);
    trainer.restoreCheckpoint(FOLDER.resolve("layers.checkpoint"));
    trainer.saveCheckpoint(folder.resolve("again"));
    assertThat(folder.resolve("again")).hasSameBinaryContentAs(FOLDER.resolve("layers.checkpoint"));
    assertFollows(ReleasedFiles.losses(trainer, 3, 7), "losses");
  }

  @Test
  void aModelOfGradientOperatorsRuns() {
    assertFollows(ReleasedFiles.gradient(FOLDER.resolve("gradients.onnx")), "gradients");
  }

  private static SessionStream restored(String name) throws IOException {
    SessionStream stream = ReleasedFiles.stream(FOLDER.resolve(name + ".onnx"));
    stream.restore(Files.readAllBytes(FOLDER.resolve(name + ".snapshot")));
    return stream;
  }

  private static void assertFollows(Tensor actual, String name) {
    assertThat(actual.toDoubleArray())
        .containsExactly(
            TensorFiles.read(FOLDER.resolve(name + ".npy")).toDoubleArray(), within(1e-6));
  }
}
