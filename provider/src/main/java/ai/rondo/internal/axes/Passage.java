package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.LAST;
import static ai.rondo.internal.axes.Link.Plain.MIXED;
import static ai.rondo.internal.axes.Link.Plain.SAME;
import static ai.rondo.internal.axes.Link.Plain.STEPS;
import static ai.rondo.internal.axes.Link.Plain.UNDECIDED;
import static ai.rondo.internal.axes.Role.Plain.SUMMARY;
import static ai.rondo.internal.axes.Role.Plain.UNKNOWN;
import static ai.rondo.internal.axes.Trace.LOOKS_AHEAD;
import static ai.rondo.internal.axes.Trace.MIXES;

import ai.rondo.graph.Attribute;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Trace.Carry;
import ai.rondo.internal.axes.Trace.Mixing;
import ai.rondo.internal.graph.Recurrence;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Takes one operand's frames through a node, and notes what that needs from the piece before. */
final class Passage {
  final List<Carry> carries = new ArrayList<>();
  private final Trace trace;
  private final boolean fixedLength;

  Passage(Trace trace, boolean fixedLength) {
    this.trace = trace;
    this.fixedLength = fixedLength;
  }

  /** Returns what becomes of one operand's frames. */
  Role follow(Term term, int position, Frames frames) {
    Term operand = term.operand(position);
    Place place = frames.place();
    if (term.regrouped && position == 0) {
      Place moved = place.regrouped(operand, term);
      Size before = place.length(operand);
      boolean sound =
          moved != null
              && before != null
              && before.equals(moved.length(term))
              && (frames.isAligned() || moved.equals(place.at(moved.axis())));
      return moved != null && sound ? frames.movedTo(moved) : UNKNOWN;
    }
    Link link =
        term.links.stream()
            .filter(given -> given.operand() == position && given.from() == place.axis())
            .findFirst()
            .orElse(new Link(position, place.axis(), Link.DROPPED, MIXED));
    Link.Effect effect = link.effect();
    if (effect == SAME) {
      return frames.movedTo(place.at(link.to()));
    }
    if (effect == MIXED && !fixedLength && sumsAFill(term, operand)) {
      // A sum of ones counts the steps. Keras sums zeros to make an initial state.
      if (operand.node().attributes().get("value") instanceof Attribute.Constant fill
          && fill.value().toDoubleArray()[0] != 0) {
        throw new Mixing(term, Trace.COUNTS);
      }
      return Role.Plain.CONSTANT;
    }
    // Three cases look like mixing, but need not be, and so are left undecided. Frames that are all
    // alike may give the same result however many they are. A dense layer may read a whole window
    // of fixed length as its features. And a model for a single frame may pick it as the last.
    boolean flattened = fixedLength && !place.inner().is(1);
    if (effect == UNDECIDED
        || (effect == MIXED && (frames.repeated() || flattened))
        || (effect == LAST && operand.size(place.axis()).is(1))) {
      return UNKNOWN;
    }
    if (effect == MIXED || (effect != LAST && !place.outer().is(1))) {
      throw new Mixing(term, MIXES);
    }
    Carry carry = new Carry(term, link, frames);
    if (effect instanceof Link.Window window) {
      return slide(carry, window);
    }
    if (effect == STEPS) {
      return step(carry);
    }
    if (frames.trail() != 0) {
      throw new Mixing(term, LOOKS_AHEAD);
    }
    carries.add(carry);
    return SUMMARY;
  }

  /** Returns whether a node adds up the elements of a tensor that is filled with one number. */
  private static boolean sumsAFill(Term term, Term operand) {
    return Set.of("ReduceSum", "CumSum").contains(term.node().operator())
        && operand.isComputed()
        && operand.node().operator().equals("ConstantOfShape");
  }

  /** Cutting more from the end than was padded there delays the frames, which uses up some lead. */
  private Role slide(Carry carry, Link.Window window) {
    Frames frames = carry.frames();
    long trail = frames.trail() + window.after();
    long lead = frames.lead() + window.before() - (window.extent() - 1) + Math.min(trail, 0);
    if (lead < 0) {
      if (frames.repeated()) {
        return UNKNOWN;
      }
      throw new Mixing(carry.term(), LOOKS_AHEAD);
    }
    if (window.before() > 0) {
      if (carry.term().nested) {
        throw new Mixing(carry.term(), "it needs past frames, and lies inside a subgraph");
      }
      carries.add(carry);
    }
    return new Frames(frames.place().at(carry.link().to()), lead, Math.max(trail, 0), false);
  }

  private Role step(Carry carry) {
    Term term = carry.term();
    if (!Recurrence.isForward(term.node())) {
      throw new Mixing(
          term,
          "its direction is "
              + Recurrence.direction(term.node())
              + ", so each step needs the steps after it");
    }
    if (!carry.frames().isAligned()) {
      throw new Mixing(term, LOOKS_AHEAD);
    }
    if (!RowLengths.countWithinChunk(term, trace)) {
      throw new Mixing(
          term,
          "its sequence_lens are computed or constant, so they need not count the steps of each"
              + " chunk's rows");
    }
    carries.add(carry);
    int axis = carry.link().to();
    return axis == Link.DROPPED ? SUMMARY : Frames.at(carry.frames().place().at(axis));
  }
}
