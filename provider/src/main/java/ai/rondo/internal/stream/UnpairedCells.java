package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds a cell that was exported for a single step from zeros, as PyTorch's {@code cell(x)} is when
 * it is given no state. The file has no state for a stream to carry, so every frame would be taken
 * for the first. What gives such a cell away is the arithmetic that is left on those zeros.
 */
public final class UnpairedCells {
  private UnpairedCells() {}

  /** Refuses a model of single frames that has such a cell. */
  static void check(LoadedModel model) {
    Node node = find(model);
    if (node != null) {
      throw new UnsupportedModelException(
          node.label()
              + " cannot be streamed: it is part of a cell that takes one step from zeros, and so"
              + " would forget each frame; export the model with an input and an output for that"
              + " cell's state or, "
              + Refusals.USE_PAIRS);
    }
  }

  /** Returns a node of such a cell, or null if the model shows none. */
  public static @Nullable Node find(LoadedModel model) {
    // The cheap look comes first. A standard cell of several steps is one node once it is raised.
    if (onZeros(model.pipeline().source()) == null) {
      return null;
    }
    Model raised = model.pipeline().raised();
    Ports ports = Ports.ofFolded(model.folded(), model.environment());
    boolean takesSequences =
        ports.inputs().stream().map(ports::of).anyMatch(UnpairedCells::takesSequences);
    return takesSequences || repeatsWeights(raised.graph()) ? null : onZeros(raised);
  }

  /** In a model of sequences, a cell that starts afresh at each step does so in the whole too. */
  private static boolean takesSequences(Port input) {
    int axis = input.timeAxis();
    return axis != Port.NONE
        && (input.dimensions().isEmpty() || input.dimensions().get(axis).size() != 1);
  }

  /** Returns whether two products share their weights, as the steps of an unrolled cell do. */
  public static boolean repeatsWeights(Graph graph) {
    Set<String> weights = new HashSet<>();
    return Graphs.allNodes(graph).stream()
        .anyMatch(node -> isProduct(node) && !weights.add(node.input(1)));
  }

  /** Returns the first node that multiplies zeros by weights, or lets a gate keep some of them. */
  private static @Nullable Node onZeros(Model model) {
    GraphIndex index = new GraphIndex(model);
    for (Node node : model.graph().nodes()) {
      if (isProduct(node)
          ? index.isZero(node.input(0))
          : node.operator().equals("Mul")
              && (gatesZeros(node, 0, index) || gatesZeros(node, 1, index))) {
        return node;
      }
    }
    return null;
  }

  private static boolean isProduct(Node node) {
    return List.of("MatMul", "Gemm").contains(node.operator());
  }

  /** An LSTM keeps f · c of its state c, and PyTorch's GRU keeps z · (h − n) of its state h. */
  private static boolean gatesZeros(Node product, int gatePosition, GraphIndex index) {
    String kept = product.input(1 - gatePosition);
    Node maker = index.producer(kept);
    boolean subtracts =
        maker != null && maker.operator().equals("Sub") && isMadeBy("Tanh", maker.input(1), index);
    return isMadeBy("(Hard)?Sigmoid", product.input(gatePosition), index)
        && index.isZero(maker != null && subtracts ? maker.input(0) : kept);
  }

  private static boolean isMadeBy(String operators, String value, GraphIndex index) {
    Node maker = index.producer(index.origin(value));
    return maker != null && maker.operator().matches(operators);
  }
}
