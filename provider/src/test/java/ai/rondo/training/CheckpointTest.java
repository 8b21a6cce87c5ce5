package ai.rondo.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointTest {
  private static final Model NET = Nets.lstm(2, 1, 0.3);

  /** Everything that a checkpoint must keep is in use. */
  private static final TrainingOptions OPTIONS =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adamW(0.01, 0.1))
          .withAccumulation(2)
          .withClipNorm(0.5)
          .withSeed(7)
          .withCarriedState()
          .withFrozen(List.of("head.B"));

  @TempDir Path folder;

  static Trainer afterThreeSteps() {
    Trainer trainer = Trainer.of(NET, OPTIONS);
    for (int i = 0; i < 3; i++) {
      Nets.step(trainer, i);
    }
    trainer.setLearningRate(0.02);
    return trainer;
  }

  private static double[] goOn(Trainer trainer) {
    return IntStream.range(3, 9).mapToDouble(i -> Nets.step(trainer, i)).toArray();
  }

  @Test
  void aResumedRunIsBitForBitTheUninterruptedOne() {
    Path file = folder.resolve("run.checkpoint");
    Trainer original = afterThreeSteps();
    original.saveCheckpoint(file, Map.of("epoch", Nets.doubles(4)));
    Trainer resumed = Trainer.of(NET, OPTIONS);
    assertThat(resumed.restoreCheckpoint(file)).isEqualTo(Map.of("epoch", Nets.doubles(4)));
    assertThat(resumed.steps()).isEqualTo(3);
    assertThat(goOn(resumed)).isEqualTo(goOn(original));
    assertThat(ModelFiles.toBytes(resumed.model())).isEqualTo(ModelFiles.toBytes(original.model()));
  }

  /** The file holds {@link #afterThreeSteps}. It must never be written again. */
  @Test
  void versionOneStaysReadable() {
    Trainer resumed = Trainer.of(NET, OPTIONS);
    resumed.restoreCheckpoint(Nets.resource("version-1.checkpoint"));
    assertThat(goOn(resumed)).containsExactly(goOn(afterThreeSteps()), within(1e-12));
  }

  @Test
  void onlyTheSameRunMayResume() {
    Path file = folder.resolve("run.checkpoint");
    Trainer original = afterThreeSteps();
    original.saveCheckpoint(file);
    Trainer.of(original.model(), OPTIONS).restoreCheckpoint(file);
    assertThatThrownBy(() -> Trainer.of(Nets.lstm(2, 1, 0.4), OPTIONS).restoreCheckpoint(file))
        .hasMessageContaining("another model");
    assertThatThrownBy(() -> Trainer.of(NET, OPTIONS.withFrozen(List.of())).restoreCheckpoint(file))
        .hasMessageContaining("other weights frozen");
    assertThatThrownBy(() -> Trainer.of(NET, OPTIONS.withSeed(8)).restoreCheckpoint(file))
        .hasMessageContainingAll("seed 7", "seed 8");
  }

  @Test
  void damageAndLaterVersionsAreRefused() throws IOException {
    byte[] good = Files.readAllBytes(Nets.resource("version-1.checkpoint"));
    Trainer trainer = Trainer.of(NET, OPTIONS);
    Map<Integer, String> messages =
        Map.of(
            0, "not a checkpoint", 7, "format version 2, expected 1", good.length / 2, "checksum");
    for (Map.Entry<Integer, String> entry : messages.entrySet()) {
      byte[] bytes = good.clone();
      bytes[entry.getKey()]++;
      Path file = Files.write(folder.resolve("damaged"), bytes);
      assertThatThrownBy(() -> trainer.restoreCheckpoint(file))
          .isInstanceOf(InvalidDataException.class)
          .hasMessageContaining(entry.getValue());
    }
    assertThat(trainer.steps()).isZero();
  }

  @Test
  void notesOfNarrowTypesComeBack() {
    Path file = folder.resolve("run.checkpoint");
    Map<String, Tensor> notes = Map.of("seen", Tensor.of(new boolean[100_000], 100_000));
    afterThreeSteps().saveCheckpoint(file, notes);
    assertThat(Trainer.of(NET, OPTIONS).restoreCheckpoint(file)).isEqualTo(notes);
  }

  @Test
  void theStoredSettingsStayAsTheyAre() {
    assertThat(
            TrainingOptions.of(Loss.crossEntropy(3), Optimizer.sgd(0.1, 0.9))
                .withCarriedState(Map.of("h_out", "h", "c_out", "c"))
                .settings())
        .isEqualTo(
            "cross-entropy without 3; SGD(momentum 0.9) at rate 0.1; clipping 0; accumulation 1;"
                + " seed 0; state [c_out to c, h_out to h]");
    assertThat(Loss.binaryCrossEntropy().toString()).isEqualTo("binary cross-entropy");
    assertThat(Loss.binaryCrossEntropyWithLogits().toString())
        .isEqualTo("binary cross-entropy with logits");
  }
}
