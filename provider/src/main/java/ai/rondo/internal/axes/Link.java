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
    /** It depends on values that are known only when the model runs. */
    UNDECIDED
  }

  /**
   * The axis is padded with a constant or with its edge, and then a window slides along it one
   * position at a time.
   *
   * @param before the number of positions added in front; if negative, that many are cut off
   * @param after the same for the end
   * @param extent the number of positions that the window spans; 1 for a node that only pads or
   *     cuts
   */
  public record Window(long before, long after, long extent) implements Effect {}
}
