package ai.rondo.audio;

/**
 * What tapers a frame before its Fourier transform, and again after the inverse one.
 *
 * @since 0.3.0
 */
public enum Window {
  /** The square root of {@link #HANN}. */
  SQRT_HANN,
  /** The periodic Hann window, as PyTorch's {@code hann_window} makes it. */
  HANN,
  /** Leaves the frame as it is. */
  NONE;

  float[] weights(int size) {
    float[] weights = new float[size];
    for (int i = 0; i < size; i++) {
      double root = this == NONE ? 1 : Math.sin(Math.PI * i / size);
      weights[i] = (float) (this == HANN ? root * root : root);
    }
    return weights;
  }
}
