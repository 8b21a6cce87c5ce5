package ai.rondo.internal.ports;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the pairs that belong to every largest pairing of inputs with outputs. */
final class Matching {
  private final Map<String, List<String>> choices;
  private final Map<String, String> outputToInput = new HashMap<>();

  private Matching(Map<String, List<String>> choices) {
    this.choices = choices;
    choices.keySet().forEach(input -> place(input, new HashSet<>()));
  }

  /**
   * Returns the pairs, from output to input, without which fewer could be made.
   *
   * @param choices for each input, the outputs that it could take
   */
  static Map<String, String> certain(Map<String, List<String>> choices) {
    Map<String, String> largest = new Matching(choices).outputToInput;
    Map<String, String> certain = new HashMap<>();
    largest.forEach(
        (output, input) -> {
          Map<String, List<String>> without = new LinkedHashMap<>(choices);
          without.computeIfPresent(
              input, (name, all) -> all.stream().filter(one -> !one.equals(output)).toList());
          if (new Matching(without).outputToInput.size() < largest.size()) {
            certain.put(output, input);
          }
        });
    return certain;
  }

  /** Gives an input an output, and moves other inputs on to further choices to make room. */
  private boolean place(String input, Set<String> tried) {
    for (String output : choices.getOrDefault(input, List.of())) {
      String holder = outputToInput.get(output);
      if (tried.add(output) && (holder == null || place(holder, tried))) {
        outputToInput.put(output, input);
        return true;
      }
    }
    return false;
  }
}
