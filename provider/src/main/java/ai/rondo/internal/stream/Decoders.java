package ai.rondo.internal.stream;

import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Role;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Refuses an autoencoder of a fixed length. Where time is open, the trace sees that the decoder
 * gives each step a value that depends on the whole sequence. Where it is fixed, the decoder's
 * steps are a mere number, and its outputs would pass for a description of the sequence so far.
 */
final class Decoders {
  private Decoders() {}

  /** Throws for a recurrent node that takes as many steps as the input has, after another ended. */
  static void check(Timeline timeline) {
    Size steps = timeline.inputs.steps();
    Set<Term> encoded = new HashSet<>();
    for (Term term : steps.isConstant() ? timeline.axes.terms() : List.<Term>of()) {
      if (!term.isComputed() || Nodes.readsShapeOnly(term.node())) {
        continue;
      }
      Node node = term.node();
      boolean recurrent = Recurrence.isRecurrent(node) && term.shape() != null;
      if (recurrent
          && term.operand(0).size(Recurrence.timeAxis(node)).equals(steps)
          && startsFrom(encoded, term, timeline)) {
        throw Refusals.of(
            node, "it decodes the last state of another node, which needs the whole sequence");
      }
      if (recurrent || !Collections.disjoint(encoded, term.operands())) {
        encoded.add(term);
      }
    }
  }

  private static boolean startsFrom(Set<Term> encoded, Term term, Timeline timeline) {
    Node node = term.node();
    if (timeline.trace.role(term.operand(0)) == Role.Plain.SUMMARY) {
      return encoded.contains(term.operand(0));
    }
    return IntStream.range(0, Recurrence.states(node).size())
        .filter(state -> !timeline.pairs.covers(node, state))
        .mapToObj(state -> timeline.axes.find(node.input(Recurrence.initialInput(node, state))))
        .anyMatch(encoded::contains);
  }
}
