package ai.rondo.internal.kernel;

/**
 * The transforms of Winograd's F(2×2, 3×3), which takes a tile of 4×4 inputs to 2×2 results with 16
 * products in place of 36. They work on runs of {@code n} tiles, a multiple of the {@link
 * WindowKernels#lanes}, and each goes down a tile's columns before it goes along its rows.
 *
 * @param <A> {@code float[]}, or {@link Region}s
 */
public interface WinogradKernels<A> {
  /** The elements in a tile of inputs, and in its transform. */
  int TERMS = 16;

  /** The results of one tile. */
  int RESULTS = 4;

  /**
   * Takes (a, b, c, d) to (a − c, b + c, c − b, b − d) along both axes. The stencil has a tile's
   * taps, and one channel in a group. Term t of tile i goes to y[channel · yStride + t · n + i].
   */
  void spread(Stencil stencil, int n, int channels, A x, int xAt, A y, int yAt, int yStride);

  /**
   * Takes (a, b, c, d) to (a + b + c, b − c − d) along both axes, and adds each filter's bias. Term
   * t of tile i is x[t · xStride + filter · n + i], which may be overwritten. Y is [filters, 2, n,
   * 2]: two lines, with the tiles side by side.
   */
  void gather(int n, int filters, A x, int xAt, int xStride, A bias, int biasAt, A y, int yAt);
}
