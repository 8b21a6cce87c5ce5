package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where one stream is in time, and what it remembers of its inputs: the frames that cannot make an
 * output ready yet, and the latest value of each input without a time axis. With those, it can run
 * the end of the sequence without being fed.
 */
final class Backlog {
  private final StreamPlan plan;
  private final Timeline timeline;
  private final Pace pace;

  /** By fed input: its frames, or null if it has no time axis. */
  private final @Nullable WaitingFrames[] waiting;

  /** By fed input: how many of its frames make a step. */
  private final long[] framesPerStep;

  /** Whether any frame ever waits. If none does, the position does not matter and stays 0. */
  private final boolean holdsBack;

  /** By fed input without a time axis: its latest value, or null if it was left out. */
  private @Nullable DenseTensor[] latest;

  private @Nullable DenseTensor[] nextLatest;

  /** How many steps the model has run, and will have run once this step is committed. */
  private long position;

  private long nextPosition;

  Backlog(StreamPlan plan, Timeline timeline, Pace pace) {
    this.plan = plan;
    this.timeline = timeline;
    this.pace = pace;
    int inputs = plan.fedInputs.length;
    waiting = new WaitingFrames[inputs];
    framesPerStep = new long[inputs];
    latest = new DenseTensor[inputs];
    nextLatest = new DenseTensor[inputs];
    for (int i = 0; i < inputs; i++) {
      Place place = timeline.inputs.places().get(input(i).name());
      if (place != null) {
        waiting[i] = new WaitingFrames(place.axis());
        framesPerStep[i] = place.frames();
      }
    }
    holdsBack =
        timeline.schedule != null || Arrays.stream(framesPerStep).anyMatch(frames -> frames > 1);
  }

  long position() {
    return position;
  }

  /** Returns how many frames of an output the next step gives, if it brings so many. */
  long ready(String output, long frames) {
    long steps = (waitingFrames() + frames) / pace.frames;
    return pace.ready(output, position + steps) - pace.ready(output, position);
  }

  /**
   * Replaces the caller's chunks among a step's arguments by the frames that are to run now.
   *
   * @param last whether the sequence ends, so that all frames must run
   */
  void admit(Value[] arguments, boolean last) {
    for (int i = 0; i < waiting.length; i++) {
      WaitingFrames frames = waiting[i];
      Value value = arguments[plan.fedInputs[i]];
      if (frames == null) {
        remember(i, value);
      } else {
        frames.receive(input(i), value, timeline.schedule != null);
      }
    }
    if (holdsBack) {
      holdBack(arguments, last);
    }
  }

  private void holdBack(Value[] arguments, boolean last) {
    Schedule schedule = timeline.schedule;
    long steps = -1;
    boolean even = true;
    boolean whole = true;
    for (int i = 0; i < waiting.length; i++) {
      WaitingFrames frames = waiting[i];
      if (frames != null) {
        long all = frames.available();
        even &= steps < 0 || steps == all / framesPerStep[i];
        whole &= all % framesPerStep[i] == 0;
        steps = all / framesPerStep[i];
      }
    }
    if (!even && (schedule != null || !whole)) {
      throw new InvalidDataException(
          "the inputs "
              + timeline.inputs.places().keySet()
              + " have different numbers of steps, expected the same");
    }
    if (last) {
      timeline.checkEnd(position + steps, whole ? 0 : waitingFrames() % pace.frames);
    }

    nextPosition = last ? position + steps : Math.max(position, pace.fruitful(position + steps));
    for (int i = 0; i < waiting.length; i++) {
      WaitingFrames frames = waiting[i];
      if (frames != null) {
        DenseTensor chunk = (DenseTensor) arguments[plan.fedInputs[i]];
        long taken = even ? (nextPosition - position) * framesPerStep[i] : frames.available();
        arguments[plan.fedInputs[i]] = frames.take(chunk, Shapes.dimension(taken));
      }
    }
    if (schedule != null) {
      arguments[plan.positionInput] = pace.position(position, last);
    }
  }

  void commit() {
    for (WaitingFrames frames : waiting) {
      if (frames != null) {
        frames.commit();
      }
    }
    @Nullable DenseTensor[] free = latest;
    latest = nextLatest;
    nextLatest = free;
    position = nextPosition;
  }

  /** Returns inputs like the latest, but without frames; or null if there have been none. */
  @Nullable Map<String, Tensor> emptyChunk() {
    Map<String, Tensor> inputs = new HashMap<>();
    for (int i = 0; i < waiting.length; i++) {
      WaitingFrames frames = waiting[i];
      DenseTensor value = frames == null ? latest[i] : frames.empty();
      String name = input(i).name();
      if (value != null) {
        inputs.put(
            name,
            timeline.inputs.lengths().contains(name)
                ? Tensor.zeros(value.type(), value.shape())
                : value);
      } else if (!input(i).isOptional()) {
        return null;
      }
    }
    return inputs;
  }

  /** Returns a copy of what is remembered of each fed input, with null for nothing. */
  @Nullable DenseTensor[] save() {
    @Nullable DenseTensor[] saved = new DenseTensor[waiting.length];
    for (int i = 0; i < saved.length; i++) {
      WaitingFrames frames = waiting[i];
      DenseTensor value = latest[i];
      saved[i] = frames != null ? frames.save() : value == null ? null : StreamPlan.copyOf(value);
    }
    return saved;
  }

  /** Takes over what {@link #save} gave, at a position. */
  void load(long steps, @Nullable DenseTensor[] saved) {
    position = steps;
    for (int i = 0; i < saved.length; i++) {
      WaitingFrames frames = waiting[i];
      if (frames != null) {
        frames.load(saved[i]);
      } else {
        latest[i] = saved[i];
      }
    }
  }

  /** Returns how many frames of the first input with a time axis are waiting. */
  private int waitingFrames() {
    for (WaitingFrames frames : waiting) {
      if (frames != null) {
        return frames.count();
      }
    }
    return 0;
  }

  private void remember(int i, Value value) {
    DenseTensor room = nextLatest[i];
    if (!(value instanceof DenseTensor tensor)) {
      nextLatest[i] = null;
    } else if (room != null && StreamState.has(room, tensor.type(), tensor.dims())) {
      Runs.copy(tensor.array(), 0, room.array(), 0, tensor.size());
    } else {
      nextLatest[i] = StreamPlan.copyOf(tensor);
    }
  }

  private ValueInfo input(int i) {
    return plan.program.inputs().get(plan.fedInputs[i]);
  }
}
