package ai.rondo.internal.ops.window;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.WinogradKernels;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;

/** Takes 3×3 filters to the 4×4 terms that a {@link WinogradConvolution} multiplies by. */
final class WinogradWeights {
  private WinogradWeights() {}

  /** Returns the W of a pointwise Conv with a group per term, for one group of float filters. */
  static DenseTensor of(Filters filters) {
    FilterBank bank = filters.bank(0);
    float[] bundles = (float[]) filters.bundlesOnHeap();
    int pairs = filters.count * filters.channels;
    float[] terms = new float[WinogradKernels.TERMS * pairs];
    double[] tile = new double[WinogradKernels.TERMS];
    for (int pair = 0; pair < pairs; pair++) {
      int filter = pair / filters.channels;
      int first = bank.start(0, filter) + filter % bank.width();
      for (int tap = 0; tap < 9; tap++) {
        int weight = tap * filters.channels + pair % filters.channels;
        tile[tap / 3 * 4 + tap % 3] = bundles[first + weight * bank.width()];
      }
      for (int column = 0; column < 3; column++) {
        widen(tile, column, 4);
      }
      for (int row = 0; row < 4; row++) {
        widen(tile, 4 * row, 1);
      }
      for (int term = 0; term < tile.length; term++) {
        terms[term * pairs + pair] = (float) tile[term];
      }
    }
    int[] shape = {WinogradKernels.TERMS * filters.count, filters.channels, 1};
    return new DenseTensor(ElementType.FLOAT, shape, terms);
  }

  /** Takes (a, b, c) to (a, (a + b + c) / 2, (a − b + c) / 2, c). */
  private static void widen(double[] tile, int at, int step) {
    double a = tile[at];
    double b = tile[at + step];
    double c = tile[at + 2 * step];
    tile[at + step] = (a + b + c) / 2;
    tile[at + 2 * step] = (a - b + c) / 2;
    tile[at + 3 * step] = c;
  }
}
