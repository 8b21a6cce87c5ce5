package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.stream.StateWriter.Use;
import java.util.List;

/**
 * A state that holds the latest frames of a value, and starts as zeros. Every frame that one step
 * hands to the next goes through one: the past of a window, the lead of a faster branch, a running
 * sum or a last step.
 *
 * <p>It is written as a Concat and a Slice, so any runtime can run it and a trainer can
 * differentiate it. Its size is fixed, whatever the position in the sequence.
 */
final class DelayLine {
  private final StateWriter out;
  private final int axis;
  private final long capacity;
  private final Wire state;

  /** The frames that the line holds before the step. */
  final Wire past;

  /**
   * Adds the state.
   *
   * @param kind one of the constants of {@link HiddenState}
   */
  DelayLine(StateWriter out, String name, int kind, Sequence frames, long capacity) {
    this.out = out;
    this.capacity = capacity;
    axis = frames.axis();
    state = out.input(name, kind, frames.type(), frames.dimensions(out, Dimension.of(capacity)));
    // A state with open dimensions starts empty, and then stands for zeros.
    List<Size> open = frames.openSizes();
    past =
        !open.isEmpty() && !out.startsFromCaller(open)
            ? out.ifNotEmpty(state, state, frames.zeros(out, out.graph().ints(capacity)))
            : state;
  }

  /**
   * Returns some past frames joined to new ones, and keeps the latest for the next step.
   *
   * @param spared how many frames at the end are not to be kept
   */
  Wire push(Wire before, Wire frames, long spared) {
    Wire joined = out.concat(axis, before, frames);
    keep(
        before,
        out.slice(joined, axis, -capacity - spared, spared == 0 ? Long.MAX_VALUE : -spared));
    return joined;
  }

  /** As {@link #push(Wire, Wire, long)}, for so many real frames that padding follows. */
  Wire push(Wire frames, Wire count, Wire padding) {
    Wire joined = out.concat(axis, past, frames, padding);
    keep(past, out.slice(joined, axis, count, count.add(out.graph().ints(capacity))));
    return joined;
  }

  /** Sets what the line holds after a step, and after an empty chunk. */
  void keep(Wire idle, Wire next) {
    out.output(state, out.use == Use.IDLE ? idle : next);
  }
}
