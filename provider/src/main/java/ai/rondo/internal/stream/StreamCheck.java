package ai.rondo.internal.stream;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.stream.Timing.Along;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a model whose results in chunks would differ from its results for the whole sequence.
 *
 * <p>Time is the axis along which the forward recurrent nodes step. It is traced back toward the
 * inputs and then forward to the outputs, until an operator such as a computed Reshape hides it.
 */
final class StreamCheck {
  private static final int MAX_RANK = 6;
  private static final String USE_PAIRS =
      "; if the model has inputs and outputs for its state, name them as pairs";

  private final Origins origins;
  private final TimeRules rules;
  private final Map<String, Timing> timings = new HashMap<>();

  /**
   * Whether chunks may differ in length, which they can't in a model made for one frame at a time.
   */
  private boolean lengthVaries;

  private StreamCheck(Model model, Origins origins) {
    this.origins = origins;
    this.rules = new TimeRules(origins, model.opsets().getOrDefault("", 0));
  }

  /**
   * Checks a normalized model whose recurrent nodes are to keep their state, and returns those
   * nodes.
   */
  static List<RecurrentNode> nodesToCarry(Model model, Origins origins) {
    List<Node> nodes = model.graph().nodes();
    StreamCheck check = new StreamCheck(model, origins);
    List<RecurrentNode> carried = new ArrayList<>();
    for (Node node : nodes) {
      refuseNested(node, node);
      RecurrentNode recurrent = RecurrentNode.of(node);
      if (recurrent != null && recurrent.isForward()) {
        carried.add(recurrent);
        check.timings.put(node.input(0), new Along(recurrent.timeAxis(), 3));
      }
    }
    for (int i = nodes.size() - 1; i >= 0; i--) {
      check.traceBack(nodes.get(i));
    }
    check.lengthVaries = model.graph().inputs().stream().anyMatch(check::hasOpenTimeAxis);
    nodes.forEach(check::traceForward);
    if (carried.isEmpty()) {
      throw new UnsupportedModelException(
          "the model has no forward RNN, GRU, LSTM or SRU node whose state could be carried"
              + USE_PAIRS);
    }
    return carried;
  }

  /** Refuses pairs that would hand a backward pass the state of the chunk before. */
  static void checkPairs(Graph graph, Collection<String> stateInputs) {
    Origins origins = new Origins(graph);
    for (Node node : graph.nodes()) {
      RecurrentNode recurrent = RecurrentNode.of(node);
      if (recurrent != null
          && !recurrent.isForward()
          && stateInputs.contains(origins.origin(node.input(recurrent.initialInput(0))))) {
        throw needsFuture(recurrent);
      }
    }
  }

  static UnsupportedModelException refusal(Node node, String reason) {
    return new UnsupportedModelException(node.label() + " cannot be streamed: " + reason);
  }

  private static UnsupportedModelException needsFuture(RecurrentNode recurrent) {
    return refusal(
        recurrent.node(),
        "its direction is " + recurrent.direction() + ", so each step needs the steps after it");
  }

  private static void refuseNested(Node outermost, Node node) {
    for (Graph subgraph : Graphs.subgraphs(node)) {
      for (Node inner : subgraph.nodes()) {
        if (RecurrentNode.of(inner) != null) {
          throw refusal(inner, "it lies inside " + outermost.label() + USE_PAIRS);
        }
        refuseNested(outermost, inner);
      }
    }
  }

  private boolean hasOpenTimeAxis(ValueInfo input) {
    List<Dimension> declared = Origins.declaredShape(input);
    return timings.get(input.name()) instanceof Along time
        && declared != null
        && declared.size() == time.rank()
        && !declared.get(time.axis()).isFixed();
  }

  private void traceBack(Node node) {
    for (String output : node.outputs()) {
      if (timings.get(output) instanceof Along time) {
        for (int i = 0; i < node.inputs().size(); i++) {
          Along source = origins.isData(node.input(i)) ? sourceOf(node, i, time) : null;
          if (source != null) {
            timings.putIfAbsent(node.input(i), source);
          }
        }
      }
    }
  }

  /** Returns the time axis that an input must have for the output to have this one, if any does. */
  private @Nullable Along sourceOf(Node node, int input, Along time) {
    ValueInfo info = origins.input(node.input(input));
    List<Dimension> declared = info == null ? null : Origins.declaredShape(info);
    if (declared != null
        && declared.size() < time.rank()
        && rules.effect(node, input, time).timing().equals(time)) {
      int axis = time.axis() - (time.rank() - declared.size());
      return axis < 0 ? null : new Along(axis, declared.size());
    }
    // What comes out of a Reshape says nothing of the rank that went in.
    int known = node.operator().equals("Reshape") ? origins.rank(node.input(input)) : 0;
    for (int rank = known > 0 ? known : MAX_RANK; rank > 0; rank--) {
      for (int axis = 0; axis < rank; axis++) {
        if (rules.effect(node, input, new Along(axis, rank)).timing().equals(time)) {
          return new Along(axis, rank);
        }
      }
    }
    return null;
  }

  private void traceForward(Node node) {
    RecurrentNode recurrent = RecurrentNode.of(node);
    if (recurrent != null) {
      traceRecurrent(recurrent);
      return;
    }
    Timing timing = Nodes.readsShapeOnly(node) ? null : timingOf(node);
    for (String output : node.outputs()) {
      // What tracing back found is better than not knowing.
      if (timing != null
          && !output.isEmpty()
          && !(timing.equals(Timing.UNTRACKED) && timings.containsKey(output))) {
        timings.put(output, timing);
      }
    }
  }

  private @Nullable Timing timingOf(Node node) {
    Timing result = null;
    if (!Graphs.subgraphs(node).isEmpty()) {
      for (String value : Graphs.reads(node)) {
        Timing timing = timings.get(value);
        result = merge(node, result, timing instanceof Along ? Timing.UNTRACKED : timing);
      }
      if (Timing.UNTRACKED.equals(result) && !node.operator().equals("If")) {
        throw refusal(node, "it may carry values from one time step to the next" + USE_PAIRS);
      }
      return result;
    }
    for (int i = 0; i < node.inputs().size(); i++) {
      Timing timing = timings.get(node.input(i));
      if (timing instanceof Along time) {
        TimeRules.Effect effect = rules.effect(node, i, time);
        if (effect.mixes()) {
          throw mixing(node);
        }
        timing =
            lengthVaries && effect.timing().equals(Timing.UNTRACKED)
                ? rules.absorbed(node)
                : effect.timing();
      }
      result = merge(node, result, timing);
    }
    return result;
  }

  private static @Nullable Timing merge(Node node, @Nullable Timing a, @Nullable Timing b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    if (a instanceof Along x && b instanceof Along y) {
      if (!x.broadcast(y.rank()).equals(y.broadcast(x.rank()))) {
        throw mixing(node);
      }
      return x.broadcast(y.rank());
    }
    // An untracked value beside a summary may be one too, such as a last step taken after a
    // Reshape.
    if ((a instanceof Along && b.equals(Timing.SUMMARY))
        || (b instanceof Along && a.equals(Timing.SUMMARY))) {
      throw mixing(node);
    }
    return a.equals(b) ? a : Timing.UNTRACKED;
  }

  private static UnsupportedModelException mixing(Node node) {
    return refusal(node, "it mixes time steps, so its result depends on where a chunk ends");
  }

  private void traceRecurrent(RecurrentNode recurrent) {
    Node node = recurrent.node();
    Timing input = timings.get(node.input(0));
    boolean timeIsBatch = new Along(1 - recurrent.timeAxis(), 3).equals(input);
    if (!recurrent.isForward() && !timeIsBatch) {
      throw needsFuture(recurrent);
    }
    if (recurrent.isForward()) {
      checkCarried(recurrent, timeIsBatch);
    }
    for (int i = 0; i < node.outputs().size(); i++) {
      Timing sequence =
          recurrent.isForward() ? new Along(recurrent.timeAxis(), 4) : Timing.UNTRACKED;
      timings.put(
          node.output(i),
          recurrent.isForward() && recurrent.isFinalState(i) ? Timing.SUMMARY : sequence);
    }
    timings.remove("");
  }

  private void checkCarried(RecurrentNode recurrent, boolean timeIsBatch) {
    Node node = recurrent.node();
    if (timeIsBatch) {
      throw refusal(node, "it steps along another axis than the recurrent node before it");
    }
    for (int i = 0; i < node.inputs().size(); i++) {
      Timing timing = timings.get(node.input(i));
      if (i == 0 ? Timing.SUMMARY.equals(timing) : timing != null) {
        throw refusal(node, "its input \"" + node.input(i) + "\" depends on the whole sequence");
      }
    }
    String lengths =
        origins.origin(recurrent.lengths(), Set.of("Cast", "Identity", "Reshape", "Squeeze"));
    if (origins.isData(lengths) && origins.input(lengths) == null) {
      throw refusal(
          node,
          "its sequence_lens are computed, so the batch rows may change places between chunks");
    }
  }
}
