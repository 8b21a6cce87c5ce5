package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.LAST;
import static ai.rondo.internal.axes.Link.Plain.MIXED;
import static ai.rondo.internal.axes.Link.Plain.SAME;
import static ai.rondo.internal.axes.Link.Plain.STEPS;
import static ai.rondo.internal.axes.Link.Plain.UNDECIDED;
import static ai.rondo.internal.axes.Role.Plain.SUMMARY;
import static ai.rondo.internal.axes.Role.Plain.UNKNOWN;
import static ai.rondo.internal.axes.Trace.MIXES;

import ai.rondo.graph.Attribute;
import ai.rondo.internal.axes.Link.Window;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Trace.Carry;
import ai.rondo.internal.axes.Trace.Mixing;
import ai.rondo.internal.graph.Recurrence;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes one operand's frames through a node, and notes what that needs from the piece before. */
final class Passage {
  final List<Carry> carries = new ArrayList<>();

  /** The first value that keeps the trace from being steady. */
  @Nullable Term unsteady;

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
      return regroup(term, frames);
    }

    Link link = term.link(position, place.axis());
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
      throw new Mixing(term, term.obstacle().orElse(MIXES));
    }

    Carry carry = new Carry(term, link, frames);
    if (effect instanceof Window window) {
      return slide(carry, window);
    }
    if (effect == STEPS) {
      return step(carry);
    }
    if (frames.trail() != 0 || (effect == Link.Plain.SUMS && frames.lead() != 0)) {
      delays(term);
    }
    if (effect == Link.Plain.SUMS && !place.inner().isConstant()) {
      throw new Mixing(term, MIXES);
    }
    carries.add(carry);
    return effect == LAST ? SUMMARY : Frames.at(place);
  }

  /** Notes that a value's frames are not simply those of the chunk. */
  void delays(Term term) {
    unsteady = unsteady == null ? term : unsteady;
  }

  private Role regroup(Term term, Frames frames) {
    Term operand = term.operand(0);
    for (Place place : List.of(frames.place(), frames.place().byFrames())) {
      Place moved = place.regrouped(operand, term);
      Size length = place.length(operand);
      if (moved != null && length != null && length.equals(moved.length(term))) {
        if (!place.equals(frames.place())
            || !(frames.isAligned() || moved.equals(place.at(moved.axis())))) {
          if (fixedLength) {
            return UNKNOWN;
          }
          delays(term);
        }
        return frames.movedTo(moved);
      }
    }
    return stack(term, frames);
  }

  /** Follows a Reshape that joins frames whose number is not known to divide, as T into T / 2. */
  private Role stack(Term term, Frames frames) {
    Place place = frames.place();
    List<Size> from = term.operand(0).shape;
    List<Size> to = term.shape;
    if (from == null || to == null || !place.positionsPerFrame().is(1)) {
      return UNKNOWN;
    }
    Size rows = Size.product(from.subList(0, place.axis()));
    for (int axis = 0; axis < to.size(); axis++) {
      Size frame = Place.of(axis).frameSize(term);
      Size stacked = frame.over(place.frameSize(term.operand(0)));
      if (trace.followsFromLength(to.get(axis))
          && Size.product(to.subList(0, axis)).equals(rows)
          && stacked != null
          && stacked.isConstant()) {
        delays(term);
        return frames.movedTo(Place.of(axis));
      }
    }
    return UNKNOWN;
  }

  /** Returns whether a node adds up the elements of a tensor that is filled with one number. */
  private static boolean sumsAFill(Term term, Term operand) {
    return term.node().operator().equals("ReduceSum")
        && operand.isComputed()
        && operand.node().operator().equals("ConstantOfShape");
  }

  /** Cutting more from the end than was padded there delays the frames, which uses up some lead. */
  private Role slide(Carry carry, Window window) {
    Frames frames = carry.frames();
    long trail = frames.trail() + window.after().offset();
    long lead = frames.lead() + window.before() - (window.extent() - 1) + Math.min(trail, 0);
    Place place = frames.place().at(carry.link().to());
    boolean keepsRate = window.stride() == 1 && window.spread() == 1;
    if (lead < 0
        || !keepsRate
        || carry.term().framing != null
        || window.edge() > 1
        || !window.after().isConstant()) {
      // A model of one length may spread its frames out, if their results do not overlap.
      boolean apart = window.extent() <= window.spread() && window.before() == window.extent() - 1;
      if ((fixedLength && window.spread() > 1 && apart)
          || !(window.after().isConstant() || trace.followsFromLength(window.after()))) {
        return UNKNOWN;
      }
      delays(carry.term());
      return Frames.at(keepsRate ? place : place.byFrames());
    }
    if (window.before() > 0) {
      if (carry.term().nested) {
        throw new Mixing(carry.term(), "it needs past frames, and lies inside a subgraph");
      }
      carries.add(carry);
    }
    return new Frames(place, lead, Math.max(trail, 0), false);
  }

  private Role step(Carry carry) {
    Term term = carry.term();
    if (!Recurrence.isRecurrent(term.node())) {
      ScanRule.check(term, trace);
    } else if (!Recurrence.isForward(term.node())) {
      throw new Mixing(
          term,
          "its direction is "
              + Recurrence.direction(term.node())
              + ", so each step needs the steps after it");
    }
    if (!carry.frames().isAligned()) {
      delays(term);
    }
    if (Recurrence.isRecurrent(term.node()) && !RowLengths.countWithinChunk(term, trace)) {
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
