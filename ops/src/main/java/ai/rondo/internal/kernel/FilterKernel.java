package ai.rondo.internal.kernel;

/**
 * Slides a few weights along an array, for convolutions too thin to be matrix products.
 *
 * @param <A> {@code float[]} or {@code double[]}
 */
public interface FilterKernel<A> {
  /** y[i] = bias + Σ w[weights[t]] · x[offsets[t] + i], over the taps t, for i below n. */
  void apply(
      int taps,
      int[] weights,
      int[] offsets,
      double bias,
      A w,
      int wAt,
      A x,
      int xAt,
      A y,
      int yAt,
      int n);
}
