package ai.rondo.internal.graph;

import ai.rondo.graph.Node;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.List;

/** The ports of a recurrent node, as its {@link Description} gives them. */
public final class Recurrence {
  private Recurrence() {}

  /** Returns whether a node is one of ONNX's own RNN, GRU and LSTM. */
  public static boolean isStandard(Node node) {
    return node.domain().isEmpty() && isRecurrent(node);
  }

  /** Returns whether a node is recurrent, in whatever domain. */
  public static boolean isRecurrent(Node node) {
    return Description.of(node).rule() == AxisRule.RECURRENT;
  }

  /**
   * Returns whether a node has a recurrent node's ports. A dynamically quantised LSTM does, though
   * its scale mixes the steps, so that it is not {@link #isRecurrent} to an analysis of axes.
   */
  public static boolean hasStates(Node node) {
    return !states(node).isEmpty();
  }

  /**
   * Returns whether a node's one state is its {@code past_state} and {@code present_state}, as in
   * LinearAttention. It {@link #hasStates} and steps forward, but has none of LSTM's other ports.
   */
  public static boolean takesPast(Node node) {
    return Description.of(node).has("past");
  }

  /** Returns the position of {@code sequence_lens}, which the bias precedes. */
  public static int lengthsInput(Node node) {
    return Description.of(node).number("lengths", -1);
  }

  /** Returns the name of each state. Their final values are the outputs from 1 onward. */
  public static List<String> states(Node node) {
    return Description.of(node).words("states");
  }

  /** Returns the attribute that gives a state's size. That of the first is also the size of Y. */
  public static String sizeAttribute(Node node, int state) {
    List<String> sizes = Description.of(node).words("sizes");
    return sizes.isEmpty() ? "hidden_size" : sizes.get(state);
  }

  /** Returns the position of a state's initial value among the inputs. */
  public static int initialInput(Node node, int state) {
    return Description.of(node).number("past", lengthsInput(node) + 1) + state;
  }

  /** Returns {@code forward}, {@code reverse} or {@code bidirectional}. */
  public static String direction(Node node) {
    return Nodes.text(node, "direction", "forward");
  }

  /** Returns whether a node is recurrent or {@link #takesPast}, and steps forward only. */
  public static boolean isForward(Node node) {
    return (isRecurrent(node) || takesPast(node)) && direction(node).equals("forward");
  }

  /** Returns whether a node has states, and one of them runs from the last step to the first. */
  public static boolean stepsBackward(Node node) {
    return hasStates(node) && !direction(node).equals("forward");
  }

  /** Returns the axis of X along which a node steps. The batch is the first other axis. */
  public static int timeAxis(Node node) {
    return Description.of(node).number("time", Nodes.integer(node, "layout", 0) == 0 ? 0 : 1);
  }
}
