package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.ScanRule;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Iteration;
import ai.rondo.internal.graph.Nodes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Exposes the states of one Scan. State I of the K-th gets the input {@code state_loop_K_I} and the
 * output {@code state_loop_K_I_out}. Where it has a first value other than zeros, an empty state
 * selects that, and a single number is then a list of one.
 */
final class ScanStates {
  private ScanStates() {}

  static void expose(StateWriter out, Node node, Term result) {
    GraphBuilder graph = out.graph();
    int count = Iteration.of(node, out.opset()).orElseThrow().carriedCount();
    int number = out.next("loop");
    List<String> inputs = new ArrayList<>(node.inputs());
    List<String> outputs = Nodes.padded(node.outputs(), count);
    List<Runnable> afterwards = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String own = node.output(i);
      Wire next = graph.wire(graph.freshName("state_loop_last"));
      outputs.set(i, next.name());
      Wire state = out.timeline.pairs.covers(node, i) ? null : input(out, result, i, number);
      boolean listed =
          state != null && !startsAsGiven(out, result, i) && sizes(out, result, i).isEmpty();
      Wire first = graph.wire(node.input(i));
      if (state != null) {
        first =
            startsAsGiven(out, result, i)
                ? state
                : listed
                    ? out.ifNotEmpty(state, state, first.unsqueeze(0)).squeeze(0)
                    : out.ifNotEmpty(state, state, first);
      }
      inputs.set(i, first.name());
      Wire kept = first;
      afterwards.add(
          () -> {
            // A Scan hands its states on unchanged where it has no steps.
            boolean madeUp = out.use == StateWriter.Use.IDLE || out.active != null;
            Wire last = madeUp ? out.keptIfIdle(graph.wire(node.input(count)), next, kept) : next;
            out.define(own, last);
            if (state != null) {
              out.output(state, listed ? last.unsqueeze(0) : last);
            }
          });
    }
    graph.add(node.withInputs(inputs).withOutputs(outputs));
    afterwards.forEach(Runnable::run);
  }

  private static Wire input(StateWriter out, Term result, int state, int number) {
    List<Dimension> shape = new ArrayList<>();
    sizes(out, result, state).forEach(size -> shape.add(out.timeline.dimension(size)));
    if (!startsAsGiven(out, result, state)) {
      shape.subList(0, Math.min(shape.size(), 1)).clear();
      shape.add(0, Dimension.of(""));
    }
    return out.input("state_loop_" + number + "_" + state, state, out.typeOf(result, state), shape);
  }

  /** Returns whether the caller's zeros are the state's first value. */
  private static boolean startsAsGiven(StateWriter out, Term result, int state) {
    return out.use == StateWriter.Use.FILE && out.index.isZero(result.node().input(state));
  }

  private static List<Size> sizes(StateWriter out, Term result, int state) {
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
}
