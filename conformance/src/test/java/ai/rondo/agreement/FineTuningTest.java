package ai.rondo.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** What the trainer saves, stock onnxruntime runs with Rondo's answers. */
class FineTuningTest {
  private static void fineTune(
      Model model, TrainingOptions options, Map<String, Tensor> inputs, Tensor target) {
    Trainer trainer = Trainer.of(model, options);
    double before = trainer.evaluate(inputs, target);
    for (int step = 0; step < 30; step++) {
      trainer.step(inputs, target);
    }
    Model saved = ModelFiles.read(ModelFiles.toBytes(trainer.model()));
    assertThat(Trainer.of(saved, options).evaluate(inputs, target)).isLessThan(before / 2);
    Agreement.assertAgrees(saved, inputs);
  }

  @Test
  void aWeightNormalisedSruWithDropout() {
    Model model =
        NetworkBuilder.embedding(5, 8)
            .recurrent(RecurrentStack.sru(8).withLayers(2).withDropout(0.1f))
            .linear(5)
            .weightNorm("rnn.l0.W")
            .build();
    Tensor tokens = Tensor.of(new long[] {0, 1, 2, 3, 4, 0}, 6, 1);
    fineTune(
        model,
        TrainingOptions.of(Loss.crossEntropy(), Optimizer.adam(0.03)),
        Map.of("input", tokens),
        Tensor.of(new long[] {1, 2, 3, 4, 0, -1}, 6, 1));
  }

  /** Runs with {@code -Drondo.cases=FOLDER}, where {@code real/} holds public models. */
  @Test
  @EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
  void sileroVadLearnsToTellTonesFromNoiseAndSilence() {
    Random random = new Random(1);
    float[] frames = new float[8 * 576];
    float[] labels = new float[8];
    // The first row stays silent.
    for (int i = 576; i < frames.length; i++) {
      int row = i / 576;
      labels[row] = row % 2;
      frames[i] = (float) (0.2 * (row % 2 == 1 ? Math.sin(0.1 * row * i) : random.nextGaussian()));
    }
    Model model =
        ModelFiles.read(
            Path.of(System.getProperty("rondo.cases"), "real", "silero_vad_v6", "model.onnx"));
    Map<String, Tensor> inputs =
        Map.of(
            "input",
            Tensor.of(frames, 8, 576),
            "state",
            Tensor.zeros(ElementType.FLOAT, 2, 8, 128),
            "sr",
            Tensor.of(new long[] {16_000}));
    fineTune(
        model,
        TrainingOptions.of(Loss.binaryCrossEntropy(), Optimizer.adam(1e-4)),
        inputs,
        Tensor.of(labels, 8, 1));
  }
}
