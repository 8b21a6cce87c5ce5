package ai.rondo.audio;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.steps.FloatQueue;
import java.util.Arrays;

/**
 * Turns one stream's spectra or masks back into samples: the overlap-add of the windowed frames,
 * over that of the squared window.
 */
final class Synthesis {
  /** Under a sum of squared windows this small, a sample would be mostly amplified error. */
  private static final float FAINTEST = 1e-3f;

  private final Stft stft;
  private final SpectrumForm form;
  private final boolean isMask;
  private final int hop;

  /** The spectra that the model has been fed and not yet answered. */
  private final FloatQueue fed = new FloatQueue();

  private final float[] spectrum;
  private final float[] sums;
  private final float[] coverage;

  /** How many of the samples to come lie before the audio's start. */
  private int early;

  Synthesis(Stft stft, int hop, SpectrumForm form, boolean isMask) {
    this.stft = stft;
    this.hop = hop;
    this.form = form;
    this.isMask = isMask;
    spectrum = new float[2 * stft.bins];
    sums = new float[stft.size];
    early = stft.size - hop;
    coverage = new float[hop];
    for (int i = 0; i < stft.size; i++) {
      coverage[i % hop] += stft.window[i] * stft.window[i];
    }
    for (float sum : coverage) {
      if (sum < FAINTEST) {
        throw new InvalidDataException(
            "windows of %d samples that start every %d overlap too little to give audio; try AudioOptions.withFrame(%d)"
                .formatted(stft.size, hop, stft.size / 2));
      }
    }
  }

  /** Keeps a spectrum that the model is fed, until its answer comes. */
  void remember(float[] input) {
    fed.add(input, 0, spectrum.length);
  }

  /** Takes all of the model's answers from a queue, and adds a hop of samples for each. */
  void convert(FloatQueue answers, FloatQueue samples) {
    int width = form == SpectrumForm.REAL ? stft.bins : 2 * stft.bins;
    while (answers.size() >= width && fed.size() > 0) {
      fed.take(spectrum, 0, spectrum.length);
      apply(answers.array(), answers.first());
      answers.drop(width);
      stft.synthesise(spectrum, sums);
      for (int i = 0; i < hop; i++) {
        sums[i] /= coverage[i];
      }
      int skipped = Math.min(early, hop);
      early -= skipped;
      samples.add(sums, skipped, hop - skipped);
      System.arraycopy(sums, hop, sums, 0, sums.length - hop);
      Arrays.fill(sums, sums.length - hop, sums.length, 0);
    }
  }

  /** Multiplies the spectrum by a mask, or replaces it. New magnitudes keep the old phases. */
  private void apply(float[] answer, int offset) {
    for (int bin = 0; bin < stft.bins; bin++) {
      float re = spectrum[2 * bin];
      float im = spectrum[2 * bin + 1];
      int at = offset + form.real(bin);
      float a = answer[at];
      float b = form == SpectrumForm.REAL ? 0 : answer[at + form.gap(stft.bins)];
      if (!isMask) {
        float size = form == SpectrumForm.REAL ? Stft.magnitude(re, im) : 0;
        re = size > 0 ? re / size : 1;
        im = size > 0 ? im / size : 0;
      }
      spectrum[2 * bin] = re * a - im * b;
      spectrum[2 * bin + 1] = re * b + im * a;
    }
  }
}
