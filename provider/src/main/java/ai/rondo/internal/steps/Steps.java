package ai.rondo.internal.steps;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.StatePairs;
import ai.rondo.StreamTiming;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.session.SessionAccess;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Opens the streams that take a sequence's frames, and knows what their steps take and give. */
public final class Steps {
  /** The samples or rows in a step, where any number gives the same results. */
  public static final int LONG_FRAME = 1024;

  /** The most steps of silence that are tried in order to reach a length that the model takes. */
  private static final int MOST_ADDED = 4096;

  private final Session session;
  private final Map<String, String> pairs;
  private final Map<String, Tensor> constants = new HashMap<>();
  private final Map<String, Tensor> firstStates = new HashMap<>();
  private final Ports ports;
  private final boolean windows;
  private final boolean hasLayers;
  private final boolean hasWeights;
  private final StreamTiming timing;
  private final List<String> outputs;

  /**
   * Refuses a model that cannot be streamed in this way.
   *
   * @param pairs from each output that is a state to the input that takes it
   * @param windows whether only the pairs are carried
   * @param given constant inputs, and the first values of states
   * @param fetched the outputs to give, or none for all but the states
   */
  public Steps(
      Session session,
      Map<String, String> pairs,
      boolean windows,
      Map<String, Tensor> given,
      List<String> fetched) {
    this.session = session;
    this.pairs = pairs;
    given.forEach(
        (name, value) -> (pairs.containsValue(name) ? firstStates : constants).put(name, value));
    LoadedModel model = SessionAccess.modelOf(session);
    Model folded = model.folded();
    ports = Ports.ofFolded(folded, model.environment());
    hasLayers = folded.graph().nodes().stream().anyMatch(Recurrence::hasStates);
    hasWeights =
        Graphs.anyNode(
            folded.graph().nodes(),
            node ->
                Recurrence.hasStates(node)
                    || node.opType().matches(".*(Conv|MatMul|Gemm|Einsum).*"));
    this.windows = windows || (pairs.isEmpty() && runsFrameByFrame(model));
    timing = newStream().timing();
    if (!timing.isImmediate() && timing.inputAxes().isEmpty()) {
      throw new InvalidDataException(
          "Conversions.exposeStates wrote this model for another runtime, and its last frames need"
              + " a mark that no pair gives; stream the model that it was made from");
    }
    outputs = chosen(fetched);
  }

  /**
   * Returns the pairs that are certain, or refuses a model that may have more.
   *
   * @param given the inputs that have a value; one that may or may not be a state is then none
   */
  public static Map<String, String> certainPairs(StatePairs pairs, Set<String> given) {
    try {
      return given.containsAll(pairs.candidates().keySet()) ? pairs.found() : pairs.require();
    } catch (InvalidDataException e) {
      throw new InvalidDataException(
          e.getMessage()
              + "\nAudioOptions.withStates gives the pairs, and must name each state;"
              + " AudioOptions.withInputs gives an input that is no state",
          e);
    }
  }

  private boolean runsFrameByFrame(LoadedModel model) {
    try {
      var unused = session.stream();
      return false;
    } catch (UnsupportedModelException e) {
      if (Memoryless.is(model, ports)) {
        return true;
      }
      throw new UnsupportedModelException(
          e.getMessage()
              + "\n"
              + "AudioOptions.withoutState runs each frame by itself, which is right only if no"
              + " result needs another frame");
    }
  }

  private List<String> chosen(List<String> fetched) {
    List<String> all = Graphs.names(session.outputs());
    for (String name : fetched) {
      if (!all.contains(name)) {
        throw new InvalidDataException(
            "AudioOptions.withOutputs is \"" + name + "\", expected one of " + all);
      }
    }
    List<String> results = all.stream().filter(name -> !pairs.containsKey(name)).toList();
    // A bare cell's state is its result too.
    return !fetched.isEmpty() ? fetched : results.isEmpty() ? all : results;
  }

  /** Returns a stream before its first step. */
  public SessionStream newStream() {
    if (windows) {
      return session.streamWindows(pairs, firstStates);
    }
    return pairs.isEmpty() ? session.stream() : session.stream(pairs, firstStates);
  }

  public Map<String, String> pairs() {
    return pairs;
  }

  public StreamTiming timing() {
    return timing;
  }

  /** Returns the outputs to give. */
  public List<String> outputs() {
    return outputs;
  }

  /** Returns the outputs to give among a step's results, in order. */
  public Map<String, Tensor> select(Map<String, Tensor> results) {
    Map<String, Tensor> selected = new LinkedHashMap<>();
    outputs.forEach(name -> selected.put(name, Objects.requireNonNull(results.get(name))));
    return selected;
  }

  /** Returns whether the results come in frames of their own, whatever the size of a step. */
  public boolean takesAnyFrame() {
    return !timing.isImmediate() && outputs.stream().anyMatch(timing.outputs()::containsKey);
  }

  /** Returns whether the model has layers that were made for one rate, and no input to tell it. */
  public boolean needsOneRate() {
    return hasWeights
        && session.inputs().stream()
            .noneMatch(
                input -> StepInputs.takesRate(input) && !constants.containsKey(input.name()));
  }

  /** Returns what the steps are fed, at a rate in Hz if one is known. */
  public StepInputs inputs(OptionalInt rate) {
    List<ValueInfo> fed =
        session.inputs().stream().filter(input -> !pairs.containsValue(input.name())).toList();
    return StepInputs.of(ports, fed, constants, rate);
  }

  /**
   * Refuses a context that would pass through the model's state a second time: one that the stream
   * carries along time, or that of a paired layer which steps through the frame.
   */
  public void checkContext(int context, StepInputs inputs) {
    boolean stepsThroughIt =
        !timing.inputAxes().isEmpty() || (!windows && hasLayers && inputs.data().timeAxis() >= 0);
    if (context > 0 && stepsThroughIt) {
      throw new InvalidDataException(
          "the model's own state keeps what came before, and would see the context twice, so leave out AudioOptions.withContext; with %s, each frame and its context are a whole window"
              .formatted(
                  pairs.isEmpty() ? "AudioOptions.withoutState" : "AudioOptions.withWindows"));
    }
  }

  /**
   * Ends a sequence, and returns what was held back. It returns null, and changes nothing, if the
   * model cannot end at this length: one that stacks frames takes only whole stacks.
   */
  public static @Nullable Map<String, Tensor> tryToFinish(SessionStream stream) {
    try {
      return stream.finish();
    } catch (InvalidDataException wrongLength) {
      return null;
    }
  }

  /**
   * Ends audio, after as much silence as the model needs, and returns what was held back.
   *
   * @param silence takes one more step on silence
   */
  public static Map<String, Tensor> finishAudio(SessionStream stream, Runnable silence) {
    for (int added = 0; added < MOST_ADDED; added++) {
      Map<String, Tensor> rest = tryToFinish(stream);
      if (rest != null) {
        return rest;
      }
      silence.run();
    }
    return stream.finish();
  }
}
