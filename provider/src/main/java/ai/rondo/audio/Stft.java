package ai.rondo.audio;

import ai.rondo.graph.Attribute;
import java.util.Map;

/**
 * The windowed Fourier transform of a frame, and its inverse. Any number of threads may share it.
 */
final class Stft {
  final int size;
  final int bins;
  final float[] window;
  private final Spares<Routine.Buffers> transform;

  Stft(int size, Window kind) {
    this.size = size;
    bins = size / 2 + 1;
    window = kind.weights(size);
    Routine dft = new Routine(3, (graph, x) -> x.apply("DFT", Map.of("onesided", Attribute.of(1))));
    transform = dft.buffers(new int[] {1, size, 1}, new int[] {1, bins, 2});
  }

  /** Writes the spectrum of a frame, as the real and the imaginary part of each bin in turn. */
  void analyse(float[] samples, int offset, float[] spectrum) {
    Routine.Buffers fourier = transform.take();
    for (int i = 0; i < size; i++) {
      fourier.input[i] = samples[offset + i] * window[i];
    }
    fourier.run();
    System.arraycopy(fourier.output, 0, spectrum, 0, 2 * bins);
    transform.giveBack(fourier);
  }

  /** Copies a spectrum from {@link #analyse} into the form that an input takes. */
  void layOut(float[] spectrum, SpectrumForm form, float[] input) {
    for (int bin = 0; bin < bins; bin++) {
      float re = spectrum[2 * bin];
      float im = spectrum[2 * bin + 1];
      if (form == SpectrumForm.REAL) {
        input[bin] = magnitude(re, im);
      } else {
        input[form.real(bin)] = re;
        input[form.real(bin) + form.gap(bins)] = im;
      }
    }
  }

  /**
   * Adds the windowed frame that has this spectrum to some sums. The real parts of a spectrum less
   * its imaginary parts are the Hartley transform, which is its own inverse. So the forward
   * transform of real numbers serves here too, at half the cost of a complex one.
   */
  void synthesise(float[] spectrum, float[] sums) {
    Routine.Buffers fourier = transform.take();
    float[] hartley = fourier.input;
    hartley[0] = spectrum[0];
    hartley[size / 2] = spectrum[size / 2 * 2];
    for (int k = 1; 2 * k < size; k++) {
      hartley[k] = spectrum[2 * k] - spectrum[2 * k + 1];
      hartley[size - k] = spectrum[2 * k] + spectrum[2 * k + 1];
    }
    fourier.run();
    float[] result = fourier.output;
    float scale = 1f / size;
    for (int t = 0; t < bins; t++) {
      sums[t] += (result[2 * t] - result[2 * t + 1]) * scale * window[t];
    }
    for (int t = bins; t < size; t++) {
      sums[t] += (result[2 * (size - t)] + result[2 * (size - t) + 1]) * scale * window[t];
    }
    transform.giveBack(fourier);
  }

  static float magnitude(double re, double im) {
    return (float) Math.sqrt(re * re + im * im);
  }
}
