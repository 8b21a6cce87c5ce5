package ai.rondo.internal.kernel;

/**
 * The shape of the weights that {@link WindowKernels#correlate} reads. They are an array [groups,
 * bundles, depth, {@link #width}], in which the filters of a bundle are interleaved.
 *
 * @param filters the filters in one group
 * @param depth the weights in one filter
 * @param skipped how many of each filter's weights come before the one for the stencil's first tap
 */
public record FilterBank(int groups, int filters, int depth, int skipped) {
  /** The filters in a bundle, unless a group has only one. */
  public static final int BUNDLE = 4;

  /** Returns the filters in a bundle. A group's last bundle may be partly unused. */
  public int width() {
    return filters == 1 ? 1 : BUNDLE;
  }

  /** Returns the bundles in one group. */
  public int bundles() {
    return (int) ((filters + BUNDLE - 1L) / BUNDLE);
  }

  /** Returns the length of the array. */
  public long size() {
    return (long) groups * bundles() * depth * width();
  }

  /** Returns where the weights for the stencil's first tap lie, for the bundle of this filter. */
  public int start(int group, int filter) {
    return ((group * bundles() + filter / BUNDLE) * depth + skipped) * width();
  }
}
