package ai.rondo.internal.trainer;

import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.session.SessionAccess;
import ai.rondo.internal.stream.Fingerprint;
import ai.rondo.internal.stream.HiddenState;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * The state that truncated backpropagation hands from chunk to chunk.
 *
 * @param model the model, with every such state among its inputs and outputs
 * @param outputToInput for each output that is a state, the input that takes it
 * @param hidden where the states come from, if the original model does not expose them
 * @param start gives the states before the first chunk, from that chunk's inputs
 */
public record CarriedState(
    Model model,
    Map<String, String> outputToInput,
    List<HiddenState> hidden,
    UnaryOperator<Map<String, Tensor>> start) {
  /** What the stored names of past frames start with. */
  static final String FRAMES = "frames/";

  /**
   * Exposes what a normalized model's nodes need from earlier chunks. The session is that model's.
   */
  public static CarriedState hidden(Model model, Session session) {
    Environment environment = SessionAccess.modelOf(session).environment();
    StateExposer.Exposed exposed = StateExposer.forTraining(model, environment);
    Map<String, Tensor> empty = exposed.emptyStates(environment.limits());
    return new CarriedState(
        exposed.model(), exposed.outputToInput(), exposed.states(), inputs -> empty);
  }

  /** Carries the states that a model exposes itself, if any. The session is that model's. */
  public static CarriedState paired(
      Model model, Map<String, String> outputToInput, Session session) {
    if (!outputToInput.isEmpty()) {
      // Refuses pairs that don't fit the model.
      session.stream(outputToInput);
    }
    return new CarriedState(
        model, outputToInput, List.of(), inputs -> first(model, outputToInput, session, inputs));
  }

  /** Returns each state as it is fed, or else its input's initializer, or else zeros. */
  private static Map<String, Tensor> first(
      Model model, Map<String, String> outputToInput, Session session, Map<String, Tensor> inputs) {
    Map<String, Tensor> states = new HashMap<>(inputs);
    states.keySet().retainAll(outputToInput.values());
    if (states.size() < outputToInput.size()) {
      // A stream knows how to size the zeros; its first step shows what it chose.
      Map<String, Tensor> others = new HashMap<>(inputs);
      others.keySet().removeAll(states.keySet());
      Map<String, Tensor> results = session.stream(outputToInput, states).step(others);
      outputToInput.forEach(
          (output, input) -> {
            Tensor zeros = Parameter.zerosLike(Objects.requireNonNull(results.get(output)));
            states.putIfAbsent(input, model.graph().initializers().getOrDefault(input, zeros));
          });
    }
    return states;
  }

  /** Returns a new map of a chunk's states: those carried so far, and first ones for the rest. */
  public Map<String, Tensor> resume(Map<String, Tensor> carried, Map<String, Tensor> inputs) {
    Map<String, Tensor> states = new HashMap<>(carried);
    if (states.size() < outputToInput.size()) {
      start.apply(inputs).forEach(states::putIfAbsent);
    }
    return states;
  }

  /**
   * Returns, for each input that takes a state, the name that a checkpoint gives it: the input's
   * own if the model's file has it, and otherwise a number.
   */
  public Map<String, String> storedKeys(Fingerprint fingerprint) {
    Map<String, String> keys = new LinkedHashMap<>();
    if (hidden.isEmpty()) {
      outputToInput.values().forEach(input -> keys.put(input, input));
    }
    for (HiddenState state : fingerprint.inStoredOrder(hidden)) {
      keys.put(state.input(), (state.isRecurrent() ? "" : FRAMES) + keys.size());
    }
    return keys;
  }
}
