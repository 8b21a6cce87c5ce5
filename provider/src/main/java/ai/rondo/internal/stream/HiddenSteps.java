package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.compile.LoadedModel;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.stream.StateExposer.Exposed;
import ai.rondo.internal.stream.StateWriter.Use;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What streams of hidden state need for empty chunks, which run on a program of their own. */
final class HiddenSteps {
  private final LoadedModel model;
  private final Model folded;
  final Timeline timeline;
  final Exposed exposed;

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

    Map<String, Place> places = timeline.knowsEmptyChunks() ? timeline.inputs.places() : Map.of();
    timeInputs =
        places.keySet().stream()
            .mapToInt(Graphs.names(exposed.model().graph().inputs())::indexOf)
            .toArray();
    timeAxes = places.values().stream().mapToInt(Place::axis).toArray();
  }

  /** Returns whether {@code sequence_lens} may give a row no steps, so that it keeps its state. */
  boolean keepsIdleRows() {
    return !timeline.inputs.lengths().isEmpty();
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
