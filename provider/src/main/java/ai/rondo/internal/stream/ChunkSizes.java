package ai.rondo.internal.stream;

import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Framing;
import ai.rondo.internal.axes.Link;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Role;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.axes.Trace;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Corrects the sizes that a model computes from the length of time, for a step by a {@link
 * Schedule}. Two values of equal length may have different numbers of frames in a step, so {@code
 * y.reshape(x.shape)} must take its length from y.
 */
final class ChunkSizes {
  private final StateWriter out;
  private final Schedule schedule;
  private final Tally tally;
  private final Trace trace;

  ChunkSizes(StateWriter out, Schedule schedule, Tally tally) {
    this.out = out;
    this.schedule = schedule;
    this.tally = tally;
    trace = out.timeline.trace;
  }

  /** Returns whether the length cancels out of a value, which it need not do within a step. */
  static boolean cancelsLength(Term term, Trace trace) {
    return term.isComputed()
        && term.elements() != null
        && trace.role(term) == Role.Plain.CONSTANT
        && Description.of(term.node()).rule() == AxisRule.ELEMENTWISE
        && readsLength(term, trace);
  }

  /** Returns whether the node of a value has an operand that the length goes into. */
  static boolean readsLength(Term term, Trace trace) {
    return term.operands().stream().anyMatch(operand -> trace.role(operand) == Role.Plain.LENGTH);
  }

  /** Returns what a value is for the whole sequence, if the length cancels out of it. */
  Wire whole(Term term) {
    List<Wire> parts = new ArrayList<>();
    for (Size size : Objects.requireNonNull(term.elements())) {
      parts.add(known(term, tally.fromInputs(size)));
    }
    return like(term, parts);
  }

  /** Returns a node that frames pass through or come from, with the sizes for one step. */
  Node corrected(Node node, Term result) {
    Framing framing = result.framing();
    if (framing != null) {
      return StateWriter.reading(node, 1, indices(framing, result));
    }
    List<String> inputs = new ArrayList<>(node.inputs());
    for (int i = 0; i < inputs.size(); i++) {
      Term operand = result.operandsByPosition().get(i);
      if (operand == null || trace.role(operand) != Role.Plain.LENGTH) {
        continue;
      }
      if (Recurrence.isRecurrent(node) && i == Recurrence.lengthsInput(node)) {
        // The trace has shown that these lengths only say that every row has all steps.
        inputs.set(i, "");
        continue;
      }
      List<Size> sizes = known(result, operand.elements());
      List<Wire> parts = new ArrayList<>();
      for (Size size : sizes) {
        Wire part =
            size.dependsOn(out.timeline.length)
                ? inStep(node, result, i, size)
                : tally.fromInputs(size);
        Wire own = out.graph().wire(inputs.get(i));
        int at = parts.size();
        parts.add(
            part != null
                ? part
                : out.cast(out.slice(own.reshape(-1), 0, at, at + 1L), ElementType.INT64));
      }
      inputs.set(i, like(operand, parts).name());
    }
    return node.withInputs(inputs);
  }

  /** Returns what one element of an operand, which depends on the length, must be in a step. */
  private Wire inStep(Node node, Term result, int input, Size size) {
    AxisRule rule = Description.of(node).rule();
    if (rule == AxisRule.SLICE || rule == AxisRule.GATHER) {
      // The delay line has done the cutting, or has picked the last frame.
      return tally.constant(input == 1 ? 0 : Integer.MAX_VALUE);
    }
    if (rule == AxisRule.PAD) {
      return tally.after(size.max(Size.ZERO));
    }
    if (rule == AxisRule.RANGE) {
      Size start = known(result, result.operand(0).elements()).get(0);
      Size step = known(result, result.operand(2).elements()).get(0);
      return tally.length(schedule.clock(result)).mul(tally.before(step)).add(tally.before(start));
    }
    Place place = trace.role(result) instanceof Frames frames ? frames.place() : null;
    if (place == null || !size.equals(result.size(place.axis()))) {
      throw undecided(result);
    }
    if (rule == AxisRule.RESIZE) {
      Size scale = known(result, size.over(result.operand(0).size(place.axis())));
      return out.dimension(out.graph().wire(node.input(0)), place.axis()).mul(tally.before(scale));
    }
    if (rule == AxisRule.COL2IM && result.link(0, 2).effect() instanceof Link.Window window) {
      Wire blocks = out.dimension(out.graph().wire(node.input(0)), 2);
      return blocks
          .mul(tally.constant(window.spread()))
          .add(tally.before(window.places(Size.ZERO)));
    }
    Wire positions = known(result, tally.fromInputs(place.positionsPerFrame()));
    return tally.length(schedule.clock(result)).mul(positions);
  }

  /** Returns the indices of the frames that are ready, within what the delay line gives. */
  private Wire indices(Framing framing, Term result) {
    Wire stride = tally.constant(framing.window().stride());
    Wire limit = tally.length(schedule.clock(result)).mul(stride);
    Wire starts = tally.constant(0).squeeze(0).apply("Range", limit.squeeze(0), stride.squeeze(0));
    long[] shape =
        new long
            [known(result, result.shape()).size()
                - known(result, result.operand(0).shape()).size()
                + 1];
    Arrays.fill(shape, 1);
    shape[framing.axis()] = -1;
    return starts
        .reshape(shape)
        .add(out.graph().constant("offsets", framing.offsets().cast(ElementType.INT64)));
  }

  /** Joins numbers into a value of the type and rank of one that they replace. */
  private Wire like(Term replaced, List<Wire> parts) {
    long[] shape = known(replaced, replaced.shape()).stream().mapToLong(Size::offset).toArray();
    Wire list = out.concat(0, parts);
    ElementType type = known(replaced, out.index.elementType(replaced.name()));
    return out.cast(shape.length == 0 ? list.squeeze(0) : list.reshape(shape), type);
  }

  private static <T> T known(Term term, @Nullable T value) {
    if (value == null) {
      throw undecided(term);
    }
    return value;
  }

  private static RuntimeException undecided(Term term) {
    return Refusals.of(
        term.node(), "Rondo cannot tell what the length in its operands is for one chunk");
  }
}
