package ai.rondo.internal.stream;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Arithmetic;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.tensor.ElementType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes the nodes that count frames by a {@link Schedule}. Each number is an int64 list of one.
 *
 * <p>A file takes its position as a state, and whether the chunk is the last as another. A stream
 * passes both as the sizes of an empty tensor, [position, last, 0]. All counts then follow from
 * shapes, so they are worked out when a step is recorded, and cost nothing when it is replayed.
 */
final class Tally implements Arithmetic<Wire> {
  /** The state of a file that its caller sets to 1 for the last chunk. */
  static final String END = "state_end";

  /** No count is further below 0. */
  private static final long BIAS = 1L << 30;

  private final StateWriter out;
  private final Wire last;
  private final Map<Long, Wire> constants = new HashMap<>();
  private final Map<Size, Wire> before = new HashMap<>();
  private final Map<Size, Wire> after = new HashMap<>();
  private final Map<Clock, Wire> counts = new HashMap<>();

  /** The sizes of the inputs' axes other than time. */
  private final Map<Size, Wire> others = new HashMap<>();

  Tally(StateWriter out) {
    this.out = out;
    Timeline timeline = out.timeline;
    Map.Entry<String, Place> first = timeline.inputs.places().entrySet().iterator().next();
    Wire frames = out.dimension(out.graph().wire(first.getKey()), first.getValue().axis());
    Wire steps = frames.div(constant(first.getValue().frames()));
    Wire position;
    if (out.use == Use.FILE) {
      List<Dimension> one = List.of(Dimension.of(1));
      position = out.input("state_position", HiddenState.COUNT, ElementType.INT64, one);
      out.output(position, position.add(steps));
      last = out.input(END, HiddenState.COUNT, ElementType.INT64, one);
      out.output(last, last);
    } else {
      String name = out.graph().freshName("position");
      Wire sizes = out.graph().input(ValueInfo.tensor(name, ElementType.FLOAT, "", "", "0"));
      position = out.dimension(sizes, 0);
      last = out.dimension(sizes, 1);
    }
    before.put(timeline.length, position);
    after.put(timeline.length, position.add(steps));
    timeline
        .inputSizes()
        .forEach(
            (size, axis) ->
                others.put(size, out.dimension(out.graph().wire(axis.getKey()), axis.getValue())));
  }

  /** Returns a count as it is before the step. */
  Wire before(Size count) {
    return Objects.requireNonNull(count.compute(this, before));
  }

  /** Returns a count as it is after the step. */
  Wire after(Size count) {
    return Objects.requireNonNull(count.compute(this, after));
  }

  /** Returns a size that follows from the inputs' other axes, such as the batch; or else null. */
  @Nullable Wire fromInputs(Size size) {
    return size.compute(this, others);
  }

  /** Returns how many real frames a value has in the step. The last step has all that are left. */
  Wire frames(Clock clock) {
    return counts.computeIfAbsent(
        clock,
        added ->
            after(clock.ready())
                .sub(before(clock.ready()))
                .add(last.mul(after(clock.total().minus(clock.ready())))));
  }

  /** Returns how many frames a value has in the step, real or made up. */
  Wire length(Clock clock) {
    return apply(Operation.MAX, frames(clock), constant(clock.standIn()));
  }

  /** Returns 1 if a value has real frames in the step, and otherwise 0. */
  Wire active(Clock clock) {
    return apply(Operation.MIN, frames(clock), constant(1));
  }

  /** Returns a value as it is if its frames are real, and otherwise without frames. */
  Wire real(Wire value, int axis, Clock clock) {
    return out.slice(value, axis, constant(0), active(clock).mul(constant(Integer.MAX_VALUE)));
  }

  @Override
  public Wire constant(long value) {
    return constants.computeIfAbsent(value, added -> out.graph().ints(value));
  }

  @Override
  public Wire apply(Operation operation, Wire a, Wire b) {
    return switch (operation) {
      case SUM -> a.add(b);
      case PRODUCT -> a.mul(b);
      // Div rounds towards zero, which is down only for a positive dividend.
      case QUOTIENT -> a.add(b.mul(constant(BIAS))).div(b).sub(constant(BIAS));
      case MIN -> extreme("Min", a, b, -1);
      case MAX -> extreme("Max", a, b, 1);
    };
  }

  /** Min and Max take integers only from opset 12 on. */
  private Wire extreme(String operator, Wire a, Wire b, long sign) {
    return out.opset() >= 12
        ? a.apply(operator, b)
        : a.add(b).add(a.sub(b).apply("Abs").mul(constant(sign))).div(constant(2));
  }
}
