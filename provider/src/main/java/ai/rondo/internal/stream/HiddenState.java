package ai.rondo.internal.stream;

import ai.rondo.graph.Node;

/**
 * Something that a node needs from the chunk before, and that the model does not expose.
 *
 * @param node the node, as it was before its states were exposed
 * @param output for a recurrent state, the position of its final value among the node's outputs;
 *     otherwise one of the constants here. Fingerprints digest it, so their values must stay.
 * @param input the input that takes the state once it is exposed
 */
public record HiddenState(Node node, int output, String input) {
  /** The frames that take the place of a node's padding. */
  static final int PAST = -1;

  /** For each of those frames, 1 if it comes from the sequence, and 0 while it is still padding. */
  static final int SEEN = -2;

  /** The frame that a node picked as the last, for a chunk that has none. */
  static final int LAST = -3;

  /** The running total of a CumSum or a CumProd. */
  static final int SUM = -4;

  /** The number of positions so far. */
  static final int COUNT = -5;

  /** Returns the constant for the latest frames of the operand at this position. */
  static int held(int operand) {
    return -6 - operand;
  }

  /** Returns whether this is a recurrent state, the only kind that release 0.1.0 stored. */
  public boolean isRecurrent() {
    return output >= 0;
  }
}
