package com.example.forecast;

import ai.rondo.Session;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Continues a wave with the sample forecaster, whose path is the one argument. */
public final class Forecast {
  private Forecast() {}

  /** Prints the kernels in use, and the wave's next value beside the forecast. */
  public static void main(String[] args) {
    float[] wave = new float[32];
    for (int t = 0; t < wave.length; t++) {
      wave[t] = waveAt(t);
    }
    Session session = Session.open(Path.of(args[0]));
    Map<String, Tensor> out = session.run(Map.of("input", Tensor.of(wave, 1, wave.length, 1)));
    float next = out.get("output").toFloatArray()[0];
    System.out.println("kernels: " + session.kernels());
    System.out.printf(Locale.ROOT, "next: %.2f, forecast: %.2f%n", waveAt(wave.length), next);
  }

  private static float waveAt(int t) {
    return (float) Math.sin(0.4 * t);
  }
}
