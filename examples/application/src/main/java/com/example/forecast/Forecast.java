package com.example.forecast;

import ai.rondo.Session;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Continues a wave with the sample forecaster, whose path is the one argument. */
public final class Forecast {
  private Forecast() {}

  /** Prints the kernels in use, and the forecast. */
  public static void main(String[] args) {
    Session session = Session.open(Path.of(args[0]));
    float[] wave = {0.0f, 0.39f, 0.72f, 0.93f, 1.0f, 0.91f, 0.68f, 0.33f, -0.06f, -0.44f};
    Tensor input = Tensor.of(wave, 1, wave.length, 1); // [batch, steps, features]
    Map<String, Tensor> out = session.run(Map.of("input", input));
    float next = out.get("output").toFloatArray()[0];
    System.out.println("kernels: " + session.kernels());
    System.out.printf(Locale.ROOT, "forecast: %.2f%n", next);
  }
}
