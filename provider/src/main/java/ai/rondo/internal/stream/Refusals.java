package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Recurrence;
import java.util.Collection;

/** Words the refusal of a stream, and makes the two checks that need no analysis of axes. */
final class Refusals {
  static final String USE_PAIRS =
      "if the model has inputs and outputs for its state, name them as pairs";
  private static final String USE_WINDOWS =
      "if each step is a whole window and the pairs are all its state, use Session.streamWindows";
  private static final String RUN_AT_ONCE = "run the whole sequence at once";
  static final String RUN_WHOLE = RUN_AT_ONCE + " or, " + USE_PAIRS;

  private Refusals() {}

  static UnsupportedModelException of(Node node, String reason) {
    return new UnsupportedModelException(
        node.label() + " cannot be streamed: " + reason + "; " + RUN_WHOLE);
  }

  /** Words the refusal of a model in which no state was found. */
  static UnsupportedModelException nothingToCarry(Graph graph) {
    for (Node node : Graphs.allNodes(graph)) {
      if (Recurrence.hasStates(node)
          && !Recurrence.isRecurrent(node)
          && !Recurrence.takesPast(node)) {
        return new UnsupportedModelException(
            node.label()
                + " cannot be streamed: it takes its scale from a whole chunk; pass the float model"
                + " through Conversions.exposeStates and then Conversions.quantize or, "
                + USE_PAIRS);
      }
    }
    for (Node node : graph.nodes()) {
      if (node.operator().equals("Loop")) {
        return of(
            node,
            "Rondo cannot show that it makes one trip for each step of a sequence, reads that step,"
                + " and keeps the shapes of its states");
      }
    }
    return new UnsupportedModelException(
        "the model has no forward RNN, GRU, LSTM or SRU node, and no window along just one open"
            + " axis, whose state could be carried; "
            + USE_PAIRS);
  }

  /** Refuses a recurrent node in a subgraph, whose state no input of the model could reach. */
  static void checkNesting(Graph graph) {
    for (Node outermost : graph.nodes()) {
      if (outermost.operator().equals("Scan")) {
        // Whatever a trip hands on to the next is among the Scan's own states.
        continue;
      }
      for (Graph subgraph : Graphs.subgraphs(outermost)) {
        for (Node inner : Graphs.allNodes(subgraph)) {
          if (Recurrence.isRecurrent(inner)) {
            throw of(inner, "it lies inside " + outermost.label());
          }
        }
      }
    }
  }

  /** Refuses pairs that would hand a backward pass the state of the chunk before. */
  static void checkPairs(Model model, Collection<String> stateInputs) {
    GraphIndex index = new GraphIndex(model);
    for (Node node : model.graph().nodes()) {
      if (Recurrence.hasStates(node)
          && stateInputs.contains(index.origin(node.input(Recurrence.initialInput(node, 0))))
          && Recurrence.stepsBackward(node)) {
        throw new UnsupportedModelException(
            node.label() + " cannot be streamed: " + backward(node) + "; " + RUN_AT_ONCE);
      }
    }
  }

  /** Refuses a recurrent node that lies along time and does not step forward. */
  static void checkDirection(Node node) {
    if (Recurrence.stepsBackward(node)) {
      throw of(node, backward(node));
    }
  }

  private static String backward(Node node) {
    return "its direction is "
        + Recurrence.direction(node)
        + ", so each step needs the steps after it";
  }

  /** Rewords a refusal for a caller who has named pairs already. */
  static UnsupportedModelException besidePairs(UnsupportedModelException refusal) {
    return new UnsupportedModelException(
        refusal.problems().stream()
            .map(problem -> problem.replace(USE_PAIRS, USE_WINDOWS))
            .toList());
  }
}
