package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.load.LoadedModel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A session's stream plans, made when first asked for, so that opening a stream costs next to
 * nothing.
 */
public final class StreamPlans {
  private static final int MAX_PAIRINGS = 8;

  private final LoadedModel model;
  private final Map<Map<String, String>, StreamPlan> paired = new HashMap<>();
  private final Map<Map<String, String>, StreamPlan> windowed = new HashMap<>();
  private @Nullable StreamPlan hidden;
  private @Nullable List<String> refusal;

  public StreamPlans(LoadedModel model) {
    this.model = model;
  }

  /** Returns the plan that carries what the nodes need from earlier chunks. */
  public synchronized StreamPlan hiddenState() {
    if (hidden == null) {
      if (refusal != null) {
        throw new UnsupportedModelException(refusal);
      }
      try {
        hidden = StreamPlan.ofHiddenState(model);
      } catch (UnsupportedModelException e) {
        refusal = e.problems();
        throw e;
      }
      long steps = hidden.fixedLength().orElse(0);
      if (steps > 1) {
        StreamPlan.warn(
            "The model's time axis is fixed, so every chunk of its streams must have "
                + steps
                + " steps; export it with a dynamic time axis to feed chunks of any length");
      }
    }
    return hidden;
  }

  /** Returns the plan that feeds these outputs back to these inputs. */
  public synchronized StreamPlan pairs(Map<String, String> outputToInput, boolean windows) {
    if (outputToInput.isEmpty() && !windows) {
      throw new InvalidDataException(
          "no pairs were given, expected at least one; stream() carries hidden state");
    }
    Map<Map<String, String>, StreamPlan> plans = windows ? windowed : paired;
    if (plans.size() == MAX_PAIRINGS && !plans.containsKey(outputToInput)) {
      plans.clear();
    }
    return plans.computeIfAbsent(
        Map.copyOf(outputToInput), pairs -> StreamPlan.ofPairs(model, pairs, windows));
  }
}
