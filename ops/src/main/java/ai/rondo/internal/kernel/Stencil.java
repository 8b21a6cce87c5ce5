package ai.rondo.internal.kernel;

/**
 * Where a window's taps lie in an input that was laid out for it: tap {@code k} of position {@code
 * i} reads the element {@code offsets[k] + i} of its group of channels.
 */
public final class Stencil {
  private final int[] offsets;
  private final int groupSize;
  private final int reach;

  /**
   * Takes over the offsets, none of which is negative.
   *
   * @param groupSize the distance from one group of channels to the next
   */
  public Stencil(int[] offsets, int groupSize) {
    this.offsets = offsets;
    this.groupSize = groupSize;
    this.reach = reachOf(offsets);
  }

  /** Returns the greatest of some offsets, none of which may be negative. */
  public static int reachOf(int[] offsets) {
    int greatest = 0;
    for (int offset : offsets) {
      if (offset < 0) {
        throw new IllegalArgumentException("an offset is " + offset + ", expected at least 0");
      }
      greatest = Math.max(greatest, offset);
    }
    return greatest;
  }

  public int[] offsets() {
    return offsets;
  }

  public int groupSize() {
    return groupSize;
  }

  /** Returns the greatest offset. */
  public int reach() {
    return reach;
  }
}
