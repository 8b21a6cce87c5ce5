package ai.rondo.internal.axes;

/**
 * What a node does to one axis of one operand. An axis without a link is mixed away, as by a sum.
 *
 * @param operand the position among the term's operands
 * @param from the operand's axis
 * @param to the result's axis, or {@link #DROPPED}
 */
public record Link(int operand, int from, int to, Effect effect) {
  /** In place of the result's axis, where it has none that corresponds. */
  static final int DROPPED = -1;

  /** How the positions along the result's axis follow from those along the operand's. */
  public sealed interface Effect {}

  /** The effects that need no numbers. */
  public enum Plain implements Effect {
    /** Each position is computed from the same position alone. */
    SAME,
    /** A position may depend on any other. */
    MIXED,
    /** Only the last position is taken. */
    LAST,
    /** A recurrent node steps along the axis. */
    STEPS,
    /** Each position is the sum, or the product, of those up to it. */
    SUMS,
    /** The node has no operand with the axis, and numbers the positions along it. */
    POSITIONS,
    /** It depends on values that are known only when the model runs. */
    UNDECIDED
  }

  /**
   * The axis is spread out, then padded, and then a window slides along it.
   *
   * @param before the number of positions added in front; if negative, that many are cut off
   * @param after the same for the end, where it may depend on the axis's length
   * @param extent the number of positions that the window spans; 1 for a node that only pads or
   *     cuts
   * @param stride how far the window moves at a time
   * @param spread how many positions each of the operand's becomes, as in a transposed convolution
   * @param edge how many positions at an end the padding is made from: 0 for a constant, 1 for
   *     copies of the outermost, and more for a reflection
   */
  public record Window(long before, Size after, long extent, long stride, long spread, long edge)
      implements Effect {
    /** The window that changes nothing. */
    public static final Window NONE = sliding(0, 0, 1, 1);

    /** Returns a window over an axis that is padded with a constant. */
    public static Window sliding(long before, long after, long extent, long stride) {
      return new Window(before, Size.of(after), extent, stride, 1, 0);
    }

    /** Returns how often the window fits into an axis of this size, once that is padded. */
    public Size places(Size size) {
      return placesIn(size.times(spread).plus(before).plus(after));
    }

    /** Returns how often the window fits into so many positions. It is negative for too few. */
    public Size placesIn(Size positions) {
      return positions.plus(stride - extent).floorDiv(stride);
    }
  }
}
