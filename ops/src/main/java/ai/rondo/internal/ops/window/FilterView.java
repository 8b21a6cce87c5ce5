package ai.rondo.internal.ops.window;

import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * Where a convolution's weights lie in a node's W, seen as [groups, filters, taps…, channels].
 *
 * @param origin the index in W of the first weight
 */
@SuppressWarnings("ArrayRecordComponent") // A group of arguments, never compared.
record FilterView(int[] shape, int[] strides, int origin) {
  /** Views Conv's W, which is [groups · filters, channels, taps…]. */
  static FilterView forward(int[] w, int groups) {
    int taps = Shapes.size(w, 2, w.length);
    int filters = w[0] / groups;
    return new FilterView(
        new int[] {groups, filters, taps, w[1]},
        new int[] {filters * w[1] * taps, w[1] * taps, 1, taps},
        0);
  }

  /**
   * Views ConvTranspose's W, which is [groups · channels, filters, taps…], with each tap of each
   * filter made a filter of one tap.
   */
  static FilterView spread(int[] w, int groups) {
    int filters = Shapes.size(w, 1, w.length);
    int channels = w[0] / groups;
    return new FilterView(
        new int[] {groups, filters, channels}, new int[] {channels * filters, 1, filters}, 0);
  }

  /** Views evenly spaced taps of ConvTranspose's W, from the last one back to the first. */
  static FilterView reversed(int[] w, int groups, int[] firstTaps, int[] periods) {
    int[] own = Shapes.strides(w);
    int[] shape = Arrays.copyOf(w, w.length + 1);
    int[] strides = Arrays.copyOf(own, w.length + 1);
    shape[0] = groups;
    shape[w.length] = w[0] / groups;
    strides[0] = w[0] / groups * own[0];
    strides[w.length] = own[0];
    int origin = 0;
    for (int i = 0; i < periods.length; i++) {
      int later = (w[i + 2] - 1 - firstTaps[i]) / periods[i];
      shape[i + 2] = later + 1;
      strides[i + 2] = -periods[i] * own[i + 2];
      origin += (firstTaps[i] + later * periods[i]) * own[i + 2];
    }
    return new FilterView(shape, strides, origin);
  }
}
