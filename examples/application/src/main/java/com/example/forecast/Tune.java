package com.example.forecast;

import ai.rondo.Session;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Teaches the sample forecaster, whose path is the one argument, another end for a ramp. */
public final class Tune {
  private Tune() {}

  /** Prints the kernels in use, and the forecast after training. */
  public static void main(String[] args) {
    TrainingOptions options = TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.01, 0));
    Trainer trainer = Trainer.of(ModelFiles.read(Path.of(args[0])), options);
    Map<String, Tensor> ramp = Map.of("input", Tensor.of(new float[] {0.1f, 0.2f, 0.3f}, 1, 3, 1));
    for (int step = 0; step < 3; step++) {
      trainer.step(ramp, Tensor.of(new float[] {-1}, 1, 1));
    }
    Session tuned = Session.open(trainer.model());
    System.out.println("kernels: " + tuned.kernels());
    System.out.printf(
        Locale.ROOT, "forecast: %.2f%n", tuned.run(ramp).get("output").toFloatArray()[0]);
  }
}
