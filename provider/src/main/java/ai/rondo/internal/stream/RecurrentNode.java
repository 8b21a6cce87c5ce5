package ai.rondo.internal.stream;

import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of RNN, GRU, LSTM or SRU.
 *
 * @param node the node
 * @param states the letter of each state; its final value is output 1 onward
 */
record RecurrentNode(Node node, List<String> states) {
  /** Returns null for a node of any other operator. */
  static @Nullable RecurrentNode of(Node node) {
    return switch (node.operator()) {
      case "RNN", "GRU" -> new RecurrentNode(node, List.of("h"));
      case "LSTM" -> new RecurrentNode(node, List.of("h", "c"));
      case "ai.rondo::SRU" -> new RecurrentNode(node, List.of("c"));
      default -> null;
    };
  }

  String direction() {
    return Nodes.text(node, "direction", "forward");
  }

  boolean isForward() {
    return direction().equals("forward");
  }

  /** Returns the axis of X along which the node steps. The other of 0 and 1 is the batch. */
  int timeAxis() {
    return Recurrence.timeAxis(node);
  }

  String lengths() {
    return node.input(Recurrence.lengthsInput(node));
  }

  int initialInput(int state) {
    return Recurrence.lengthsInput(node) + 1 + state;
  }

  boolean isFinalState(int output) {
    return output >= 1 && output <= states.size();
  }

  long hiddenSize(Origins origins) {
    // Input 2 is R, [D,gates*H,H], or SRU's B, [D,2H].
    Tensor weights = origins.constant(node.input(2));
    int[] shape = weights == null ? new int[0] : weights.shape();
    long size =
        Nodes.integer(
            node,
            "hidden_size",
            shape.length == 3 ? shape[2] : shape.length == 2 ? shape[1] / 2 : -1);
    if (size < 0) {
      throw StreamCheck.refusal(node, "it does not give its hidden_size");
    }
    return size;
  }

  ElementType type(Origins origins) {
    return origins
        .floatType(node.input(1))
        .or(() -> origins.floatType(node.input(0)))
        .orElseThrow(
            () -> StreamCheck.refusal(node, "its element type is known only when it runs"));
  }
}
