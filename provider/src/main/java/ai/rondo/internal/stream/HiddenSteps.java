package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Role.Frames;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.stream.StateExposer.Exposed;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What streams of hidden state need for empty chunks, which run on a program of their own. */
final class HiddenSteps {
  private final LoadedModel model;
  private final Model folded;
  final Timeline timeline;
  final Exposed exposed;
  final Pace pace;

  /**
   * The position of each input that has a time axis, and that axis; none if empty chunks run as
   * others do.
   */
  private final int[] timeInputs;

  private final int[] timeAxes;
  private @Nullable Program idle;

  /** Exposes the states of a folded model, of which the timeline may have analysed only a part. */
  HiddenSteps(LoadedModel model, Model folded, Timeline timeline) {
    this.model = model;
    this.folded = folded;
    this.timeline = timeline;
    exposed = StateExposer.rewrite(folded, timeline, Use.STREAM);

    pace = new Pace(timeline);
    Map<String, Place> places =
        timeline.knowsEmptyChunks() && canIdle() ? timeline.inputs.places() : Map.of();
    timeInputs =
        places.keySet().stream()
            .mapToInt(Graphs.names(exposed.model().graph().inputs())::indexOf)
            .toArray();
    timeAxes = places.values().stream().mapToInt(Place::axis).toArray();
  }

  /**
   * Returns whether a step needs the rewritten model even if that has no further states: to follow
   * a schedule, or because {@code sequence_lens} may give a row no steps, so that it keeps its
   * state.
   */
  boolean changesSteps() {
    return timeline.schedule != null || !timeline.inputs.lengths().isEmpty();
  }

  /**
   * With a schedule, a step without frames can spare the model only if every output is then empty,
   * and has a shape that the inputs tell.
   */
  private boolean canIdle() {
    if (timeline.schedule == null) {
      return true;
    }
    Map<Size, Integer> known = new HashMap<>();
    timeline.inputSizes().keySet().forEach(size -> known.put(size, 1));
    GraphIndex index = new GraphIndex(timeline.folded);
    return timeline.outputs().stream()
        .allMatch(
            output ->
                timeline.trace.role(output) instanceof Frames frames
                    && index.elementType(output.name()) != null
                    && Objects.requireNonNull(output.shape()).stream()
                        .allMatch(
                            size ->
                                size.equals(output.size(frames.place().axis()))
                                    || size.valueWith(known).isPresent()));
  }

  /** Returns whether these are the inputs of a chunk that must run on {@link #idleProgram}. */
  boolean isEmpty(Value[] arguments) {
    for (int i = 0; i < timeInputs.length; i++) {
      if (!(arguments[timeInputs[i]] instanceof DenseTensor input)
          || timeAxes[i] >= input.dims().length
          || input.dims()[timeAxes[i]] > 0) {
        return false;
      }
    }
    return timeInputs.length > 0;
  }

  /**
   * Returns the program for an empty chunk, which is compiled when the first one comes. Throws if a
   * stream that has started lacks a last frame, which such a chunk gives again.
   */
  synchronized Program idleProgram(Value[] arguments, boolean started) {
    List<HiddenState> states = exposed.states();
    for (int i = 0; started && i < states.size(); i++) {
      Tensor state = (Tensor) arguments[arguments.length - states.size() + i];
      if (states.get(i).output() == HiddenState.LAST && state.size() == 0) {
        throw new InvalidDataException(
            "the chunk is empty, and the restored snapshot does not hold the last step that "
                + states.get(i).node().label()
                + " takes; feed at least one step first");
      }
    }
    if (idle == null) {
      idle = model.compile(StateExposer.rewrite(folded, timeline, Use.IDLE).model());
    }
    return idle;
  }
}
