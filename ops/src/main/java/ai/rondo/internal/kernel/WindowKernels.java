package ai.rondo.internal.kernel;

/**
 * The loops of convolutions and pools. They work on an input that was laid out so that every tap
 * reads a contiguous run, and give rows of {@code n} results, where {@code n} is a multiple of
 * {@link #lanes}.
 *
 * @param <A> {@code float[]}, {@code double[]}, or {@link Region}s
 */
public interface WindowKernels<A> {
  /** Returns how many positions are computed at once. */
  int lanes();

  /** Copies the same runs in each of some consecutive planes, between two different arrays. */
  void copy(Segments runs, int planes, A x, int xAt, A y, int yAt);

  /**
   * Computes y[f, i] = bias[f] + Σ w[f, k] · x[offsets[k] + i] for consecutive filters f. The sum
   * starts from the bias, follows the order of k and rounds as the matrix product does.
   *
   * <p>After a group's last filter come the next group's, which read the next group of x, and after
   * the last group comes the first again.
   *
   * @param first the first filter, counted through all groups; it starts a bundle
   * @param count how many filters to apply; the last ends a bundle
   * @param w the array that the bank describes or, for weights in an integer {@link WeightFormat},
   *     a {@link PackedMatrix} [depth, filters] for each group
   * @param yRow the distance between the rows of y
   */
  void correlate(
      Stencil stencil,
      int n,
      FilterBank bank,
      int first,
      int count,
      A w,
      A bias,
      A x,
      int xAt,
      A y,
      int yAt,
      int yRow);

  /**
   * As {@link #copy}, but gives each element the largest of those that lie some offsets after it in
   * x, where the planes are {@code xPlane} apart. There is at least one offset. NaN is the largest.
   */
  void largest(Segments runs, int[] offsets, int planes, A x, int xAt, int xPlane, A y, int yAt);
}
