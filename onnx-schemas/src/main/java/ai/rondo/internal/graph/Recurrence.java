package ai.rondo.internal.graph;

import ai.rondo.graph.Node;

/** What code that analyses a graph needs to know of RNN, GRU, LSTM and SRU nodes. */
public final class Recurrence {
  private Recurrence() {}

  /** Returns whether a node is one of ONNX's own three. */
  public static boolean isStandard(Node node) {
    return switch (node.operator()) {
      case "RNN", "GRU", "LSTM" -> true;
      default -> false;
    };
  }

  /** Returns whether a node is any of the four. */
  public static boolean isRecurrent(Node node) {
    return isStandard(node) || node.operator().equals("ai.rondo::SRU");
  }

  /**
   * Returns the position of {@code sequence_lens}. The bias precedes it, and the initial states
   * follow.
   */
  public static int lengthsInput(Node node) {
    return isStandard(node) ? 4 : 3;
  }

  /** Returns the axis of X along which a node steps. The other of 0 and 1 is the batch. */
  public static int timeAxis(Node node) {
    return Nodes.integer(node, "layout", 0) == 0 ? 0 : 1;
  }
}
