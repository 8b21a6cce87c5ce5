package ai.rondo.internal.stream;

import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * When the outputs of a model's streams have frames ready, as tables that a step can read without
 * allocating. A step here is one of the {@link Timeline}, which may be a stack of an input's
 * frames.
 */
public final class Pace {
  /**
   * An output with a time axis.
   *
   * @param growth the frames that it gains in each period
   * @param ready the frames that are ready after each number of steps, for two periods
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Output(int axis, long growth, IntToLongFunction ready) {}

  /** How many frames of the first input with a time axis make a step. */
  final long frames;

  private final Timeline timeline;
  private final int start;
  private final int period;
  private final Map<String, Output> outputs = new LinkedHashMap<>();

  /** By number of steps: how many of the last ones have changed nothing that a caller can see. */
  private final int[] fruitless;

  /** By position: the tensor whose shape tells it to the program, once it has been needed. */
  private final @Nullable DenseTensor[] positions;

  Pace(Timeline timeline) {
    this.timeline = timeline;
    Schedule schedule = timeline.schedule;
    frames = timeline.frames();
    start = schedule == null ? 0 : schedule.cycle.start;
    period = schedule == null ? 1 : schedule.cycle.period;
    fruitless = new int[start + 2 * period];
    positions = new DenseTensor[start + period];

    Map<Size, long[]> tables = new HashMap<>();
    if (schedule != null) {
      schedule
          .visibleClocks(timeline.outputs())
          .forEach(clock -> tables.computeIfAbsent(clock.ready(), schedule.cycle::table));
      for (int steps = 1; steps < fruitless.length && !tables.isEmpty(); steps++) {
        boolean grows = false;
        for (long[] table : tables.values()) {
          grows |= table[steps] > table[steps - 1];
        }
        fruitless[steps] = grows ? 0 : fruitless[steps - 1] + 1;
      }
    }
    for (Term term : timeline.outputs()) {
      if (timeline.trace.role(term) instanceof Frames framed) {
        long[] ready =
            schedule == null
                ? new long[] {0, framed.place().frames()}
                : Objects.requireNonNull(tables.get(schedule.clock(term).ready()));
        outputs.put(
            term.name(),
            new Output(
                framed.place().axis(),
                ready[start + period] - ready[start],
                steps -> ready[steps]));
      }
    }
  }

  /** Returns the time axis of each input that has one. */
  public Map<String, Integer> inputAxes() {
    Map<String, Integer> axes = new LinkedHashMap<>();
    timeline.inputs.places().forEach((name, place) -> axes.put(name, place.axis()));
    return axes;
  }

  /** Returns the time axis of each output that has one. */
  public Map<String, Integer> outputAxes() {
    Map<String, Integer> axes = new LinkedHashMap<>();
    outputs.forEach((name, output) -> axes.put(name, output.axis));
    return axes;
  }

  /** Returns an output's frames, and the first input's frames that bring them, in lowest terms. */
  public long[] rate(String name) {
    long growth = Objects.requireNonNull(outputs.get(name)).growth;
    long common = Size.gcd(growth, period * frames);
    return new long[] {growth / common, period * frames / common};
  }

  /**
   * Returns by how many of the first input's frames an output lags behind its rate, at the most.
   */
  public long delay(String name) {
    if (!timeline.canHoldFrames()) {
      return 0;
    }
    Output output = Objects.requireNonNull(outputs.get(name));
    return IntStream.range(0, fruitless.length)
        .mapToLong(
            steps ->
                (steps + 1) * frames
                    - 1
                    - output.ready.applyAsLong(steps) * period * frames / output.growth)
        .reduce(0, Math::max);
  }

  /**
   * Returns whether a step gives one frame of every output for each of its own, or a whole window.
   */
  public boolean isImmediate() {
    return !timeline.canHoldFrames()
        || (timeline.schedule == null
            && frames == 1
            && outputs.values().stream().allMatch(output -> output.growth == 1));
  }

  boolean hasFrames(String name) {
    return outputs.containsKey(name);
  }

  /** Returns how many frames of an output are ready after so many steps. */
  long ready(String name, long steps) {
    Output output = Objects.requireNonNull(outputs.get(name));
    int early = reduced(steps, start);
    return output.ready.applyAsLong(early) + (steps - early) / period * output.growth;
  }

  /**
   * Returns the fewest steps that give a caller all that these steps do. A stream runs only so far,
   * which spares it runs without results, and keeps the shapes of its runs few.
   */
  long fruitful(long steps) {
    return steps - fruitless[reduced(steps, start + period)];
  }

  /** Returns the tensor that tells a program where a step starts; see {@link Tally}. */
  DenseTensor position(long steps, boolean last) {
    int early = reduced(steps, start);
    DenseTensor known = last ? null : positions[early];
    if (known == null) {
      known = new DenseTensor(ElementType.FLOAT, new int[] {early, last ? 1 : 0, 0}, new float[0]);
      if (!last) {
        positions[early] = known;
      }
    }
    return known;
  }

  /** Takes off whole periods, as long as that leaves at least so many steps. */
  private int reduced(long steps, int least) {
    return (int) (steps < least ? steps : least + (steps - least) % period);
  }
}
