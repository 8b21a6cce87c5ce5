package ai.rondo.internal.kernel;

/**
 * Applies filters that are a Fourier basis by a fast Fourier transform. Not every back end has one.
 */
public interface FourierKernel {
  /** The most frames that one call takes. */
  int MOST_FRAMES = 16;

  /** The most samples in a frame. */
  int MOST_SAMPLES = 1 << 14;

  /**
   * The filters w[t] · cos(2πkt / n), or ±w[t] · sin(2πkt / n), or both, for k from 0 to n / 2.
   *
   * @param n the samples in a frame, a power of two
   * @param cosinesAt the first filter with a cosine, or −1 if there is none
   * @param sinesAt the first filter with a sine, or −1 if there is none
   * @param table the window w, and then cos(2πk / n) and sin(2πk / n) for each k
   */
  record Basis(int n, int cosinesAt, int sinesAt, int sineSign, Object table) {
    public int filters() {
      return Math.max(cosinesAt, sinesAt) + n / 2 + 1;
    }
  }

  /**
   * Takes x [n, frames] to y [filters, frames].
   *
   * @param weights the filters as a {@link FilterBank}, for a frame that has an infinity
   * @param work room for twice as many elements as x has
   */
  void transform(Basis basis, Object weights, int frames, Object x, Object work, Object y);
}
