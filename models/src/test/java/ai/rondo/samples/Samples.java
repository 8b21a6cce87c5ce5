package ai.rondo.samples;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;

/** Trains the models in {@code models/samples}, on series that it makes up. */
public final class Samples {
  static final int WINDOW = 32;
  private static final int BATCH = 32;
  private static final int STEPS = 3000;
  private static final double RATE = 0.01;
  private static final int ROWS = 400;

  /** A batch of series [N,T,1], and what a model should make of them. */
  record Batch(Tensor input, Tensor target) {}

  private Samples() {}

  /** Writes the samples into the folder that the one argument names. */
  public static void main(String[] args) {
    if (args.length != 1) {
      throw new InvalidDataException(
          "there are " + args.length + " arguments, expected only the folder to write to");
    }
    Model forecaster =
        network().recurrent(RecurrentStack.lstm(24).withLayers(2)).lastStep().linear(1).build();
    ModelFiles.write(
        train(
            forecaster,
            Samples::forecasting,
            "Predicts the next value [N,1] of a noisy wave [N,T,1]."),
        Path.of(args[0], "forecaster.onnx"));
    Model denoiser =
        network()
            .linear(24)
            .recurrent(RecurrentStack.sru(24).withLayers(2))
            .linear(1)
            .weightNorm("rnn.l0.W", "rnn.l1.W")
            .build();
    ModelFiles.write(
        train(denoiser, Samples::denoising, "Removes the noise from a wave [N,T,1], step by step."),
        Path.of(args[0], "denoiser.onnx"));
    AtomicFile.write(Path.of(args[0], "series.csv"), seasons().getBytes(StandardCharsets.UTF_8));
  }

  private static NetworkBuilder network() {
    return NetworkBuilder.features(1).layout(SequenceLayout.BATCH_FIRST).seed(1);
  }

  private static Model train(Model model, Function<Random, Batch> data, String description) {
    Trainer trainer =
        Trainer.of(
            model,
            TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(RATE)).withClipNorm(1));
    Random random = new Random(1);
    for (int step = 0; step < STEPS; step++) {
      Batch batch = data.apply(random);
      trainer.setLearningRate(RATE * (STEPS - step) / STEPS);
      trainer.step(Map.of("input", batch.input()), batch.target());
    }
    return trainer
        .model()
        .withMetadata(
            new Metadata(
                "Rondo", "", description + " Trained by Rondo on synthetic data.", Map.of()));
  }

  /** Returns windows of slightly noisy waves, each with the value that comes next. */
  static Batch forecasting(Random random) {
    float[] input = new float[BATCH * WINDOW];
    float[] next = new float[BATCH];
    for (int row = 0; row < BATCH; row++) {
      IntToDoubleFunction wave = wave(random, 6);
      for (int t = 0; t < WINDOW; t++) {
        input[row * WINDOW + t] = (float) (wave.applyAsDouble(t) + 0.05 * random.nextGaussian());
      }
      next[row] = (float) wave.applyAsDouble(WINDOW);
    }
    return new Batch(Tensor.wrap(input, BATCH, WINDOW, 1), Tensor.wrap(next, BATCH, 1));
  }

  /** Returns windows of slow, very noisy waves, each with its clean self. */
  static Batch denoising(Random random) {
    float[] input = new float[BATCH * WINDOW];
    float[] clean = new float[input.length];
    for (int row = 0; row < BATCH; row++) {
      IntToDoubleFunction wave = wave(random, 30);
      for (int t = 0; t < WINDOW; t++) {
        clean[row * WINDOW + t] = (float) wave.applyAsDouble(t);
        input[row * WINDOW + t] = (float) (wave.applyAsDouble(t) + 0.3 * random.nextGaussian());
      }
    }
    return new Batch(Tensor.wrap(input, BATCH, WINDOW, 1), Tensor.wrap(clean, BATCH, WINDOW, 1));
  }

  /** Returns a sine of any phase, whose period is one to four times the shortest. */
  private static IntToDoubleFunction wave(Random random, double shortestPeriod) {
    double period = shortestPeriod * (1 + 3 * random.nextDouble());
    double phase = random.nextDouble();
    double amplitude = 0.4 + 0.6 * random.nextDouble();
    double level = 0.6 * random.nextDouble() - 0.3;
    return t -> level + amplitude * StrictMath.sin(2 * Math.PI * (t / period + phase));
  }

  /** Returns a series to fine-tune on, with a weekly peak that the forecaster has never seen. */
  private static String seasons() {
    Random random = new Random(2);
    StringBuilder csv = new StringBuilder("date,demand\n");
    for (int day = 0; day < ROWS; day++) {
      double demand =
          0.4 * StrictMath.sin(2 * Math.PI * day / 30)
              + (day % 7 == 5 ? 0.6 : -0.1)
              + 0.03 * random.nextGaussian();
      csv.append(
              String.format(Locale.ROOT, "%s,%.3f", LocalDate.of(2025, 1, 1).plusDays(day), demand))
          .append('\n');
    }
    return csv.toString();
  }
}
