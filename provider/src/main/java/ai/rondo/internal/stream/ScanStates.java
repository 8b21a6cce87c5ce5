package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.ScanRule;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.stream.StateWriter.Use;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Exposes the states of one Scan. State I of the K-th gets the input {@code state_loop_K_I} and the
 * output {@code state_loop_K_I_out}. Where it has a first value other than zeros, an empty state
 * selects that, and a single number is then a list of one.
 */
final class ScanStates {
  private final StateWriter out;
  private final Node node;
  private final Term result;
  private final int number;

  /** The input of each state that no pair hands on. */
  private final Map<Integer, Wire> states = new HashMap<>();

  /** Takes a node and any of its results. */
  ScanStates(StateWriter out, Node node, Term result) {
    this.out = out;
    this.node = node;
    this.result = result;
    number = out.next("loop");
  }

  void expose() {
    GraphBuilder graph = out.graph();
    int count = Iteration.of(node, out.opset()).orElseThrow().carriedCount();
    List<String> inputs = new ArrayList<>(node.inputs());
    List<String> outputs = Nodes.padded(node.outputs(), count);
    for (int i = 0; i < count; i++) {
      outputs.set(i, graph.freshName("state_loop_last"));
      if (!out.timeline.pairs.covers(node, i)) {
        inputs.set(i, initial(i).name());
      }
    }
    List<Wire> results = graph.add(node.withInputs(inputs).withOutputs(outputs));

    // A Scan without steps keeps its states by itself, so only made-up frames must be undone.
    boolean madeUp = out.use == Use.IDLE || out.active != null;
    Wire frames = graph.wire(node.input(count));
    for (int i = 0; i < count; i++) {
      Wire next = results.get(i);
      Wire last = madeUp ? out.keptIfIdle(frames, next, graph.wire(inputs.get(i))) : next;
      out.define(node.output(i), last);
      Wire state = states.get(i);
      if (state != null) {
        out.output(state, isListed(i) ? last.unsqueeze(0) : last);
      }
    }
  }

  /** Adds a state's input, and returns the value that the Scan starts from. */
  private Wire initial(int state) {
    List<Dimension> shape = new ArrayList<>();
    sizes(state).forEach(size -> shape.add(out.timeline.dimension(size)));
    if (isListed(state)) {
      shape.add(Dimension.of(""));
    } else if (!startsAsGiven(state)) {
      shape.set(0, Dimension.of(""));
    }
    Wire given =
        out.input("state_loop_" + number + "_" + state, state, out.typeOf(result, state), shape);
    states.put(state, given);
    Wire own = out.graph().wire(node.input(state));
    if (isListed(state)) {
      return out.ifNotEmpty(given, given, own.unsqueeze(0)).squeeze(0);
    }
    return startsAsGiven(state) ? given : out.ifNotEmpty(given, given, own);
  }

  /** Returns whether the caller's zeros are the state's first value. */
  private boolean startsAsGiven(int state) {
    return out.startsFromCaller(sizes(state)) && out.index.isZero(result.node().input(state));
  }

  /** Returns whether a state is one number, which needs an axis so that it can be empty. */
  private boolean isListed(int state) {
    return !startsAsGiven(state) && sizes(state).isEmpty();
  }

  private List<Size> sizes(int state) {
    Term last = out.timeline.axes.find(result.node().output(state));
    return Objects.requireNonNull((last != null ? last : result.operand(state)).shape());
  }

  /**
   * Refuses a Scan that steps along time and whose states the trace does not carry. A model of a
   * fixed length is accepted despite doubts, so nothing else would.
   */
  static void check(Timeline timeline) {
    Set<Node> carried = Collections.newSetFromMap(new IdentityHashMap<>());
    timeline.trace.carries().forEach(carry -> carried.add(carry.term().node()));
    carried.stream()
        .filter(node -> node.operator().equals("Scan"))
        .forEach(scan -> checkLookUps(scan, timeline));
    for (Term term : timeline.length.isConstant() ? timeline.axes.terms() : List.<Term>of()) {
      for (Link link : ScanRule.steps(term)) {
        if (term.isData()
            && term.operand(link.operand()).size(link.from()).equals(timeline.inputs.steps())
            && !carried.contains(term.node())) {
          throw Refusals.of(term.node(), "Rondo cannot tell whether it mixes time steps");
        }
      }
    }
  }

  /**
   * Refuses a Scan whose states index data of an open length. That may be a second sequence, whose
   * time has another name and which comes in chunks, or else a table that every step gets whole.
   */
  private static void checkLookUps(Node scan, Timeline timeline) {
    Graph body = Nodes.body(scan, "body");
    List<String> states = Graphs.names(body.inputs()).subList(0, Pairs.stateCount(scan));
    for (Node node : body.nodes()) {
      Term table = node.operator().equals("Gather") ? timeline.axes.find(node.input(0)) : null;
      List<Size> shape = table == null || !table.isData() ? null : table.shape();
      if (shape != null
          && !shape.isEmpty()
          && !shape.get(Math.floorMod(Nodes.integer(node, "axis", 0), shape.size())).isConstant()
          && !Collections.disjoint(states, Graphs.sourcesOf(body, List.of(node.input(1))))) {
        throw Refusals.of(
            scan,
            "it reads steps of \"%s\", whose length has another name than time; give the time axes of all inputs one name"
                .formatted(node.input(0)));
      }
    }
  }
}
