package ai.rondo;

import ai.rondo.error.InvalidDataException;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Which of a model's outputs are states, and which inputs take them on the next step, as far as its
 * data flow, shapes and names tell. {@link Session#statePairs} finds them.
 *
 * @since 0.2.0
 */
public final class StatePairs {
  private final Map<String, String> found;
  private final Map<String, List<String>> candidates;

  StatePairs(Map<String, String> found, Map<String, List<String>> candidates) {
    this.found = Collections.unmodifiableMap(found);
    this.candidates = Collections.unmodifiableMap(candidates);
  }

  /** Returns the pairs to which there is no alternative, from output to input. */
  public Map<String, String> found() {
    return found;
  }

  /** Returns, for each other input that may be a state, the outputs that could feed it. */
  public Map<String, List<String>> candidates() {
    return candidates;
  }

  /**
   * Returns all pairs, for {@link Session#stream(Map)}. A model that exposes no state has none.
   *
   * @throws InvalidDataException with the candidates, if there are any
   */
  public Map<String, String> require() {
    if (!candidates.isEmpty()) {
      StringBuilder message =
          new StringBuilder(
              "the model does not show for certain which inputs are states, so the pairs must be"
                  + " given:");
      candidates.forEach(
          (input, outputs) ->
              message.append("\ninput \"" + input + "\" may take " + String.join(" or ", outputs)));
      throw new InvalidDataException(message.toString());
    }
    return found;
  }
}
