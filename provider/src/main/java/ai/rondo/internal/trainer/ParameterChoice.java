package ai.rondo.internal.trainer;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides which of a model's constants are trained. */
public final class ParameterChoice {
  private static final int NAMES_SHOWN = 30;

  private ParameterChoice() {}

  /**
   * Returns the constants to train, by name, in the model's order.
   *
   * @param output the value that the loss is taken of
   * @param named the caller's choice, or null for every weight that the output depends on
   * @param frozen patterns for the names to leave out, in which {@code *} stands for any text
   */
  public static Map<String, Tensor> of(
      ModelConstants weights, String output, @Nullable List<String> named, List<String> frozen) {
    Map<String, Tensor> chosen = new LinkedHashMap<>(weights.values());
    Graph needed =
        Graphs.prune(
            weights
                .hoisted()
                .graph()
                .withInputs(List.of())
                .withOutputs(List.of(ValueInfo.undeclared(output))));
    chosen.keySet().retainAll(needed.initializers().keySet());
    for (String name : named == null ? List.<String>of() : named) {
      if (!chosen.containsKey(name)) {
        throw new InvalidDataException(
            "\""
                + output
                + "\" depends on no floating-point constant \""
                + name
                + "\", expected one of "
                + some(chosen.keySet()));
      }
    }
    chosen.keySet().retainAll(new HashSet<>(named == null ? weights.learned() : named));
    List<String> candidates = List.copyOf(chosen.keySet());
    for (String pattern : frozen) {
      Predicate<String> matches =
          Pattern.compile(
                  Arrays.stream(pattern.split("\\*", -1))
                      .map(Pattern::quote)
                      .collect(Collectors.joining(".*")),
                  Pattern.DOTALL)
              .asMatchPredicate();
      if (candidates.stream().noneMatch(matches)) {
        throw new InvalidDataException(
            "no weight to freeze matches \"" + pattern + "\"; the weights are " + some(candidates));
      }
      chosen.keySet().removeIf(matches);
    }
    if (chosen.isEmpty()) {
      throw new InvalidDataException(
          "there is nothing to train: \"" + output + "\" depends on no weight that is not frozen");
    }
    chosen.forEach(
        (name, value) -> {
          if (Storage.isHalf(value.type())) {
            throw new UnsupportedModelException(
                "weight \""
                    + name
                    + "\" is "
                    + value.type()
                    + ", in which small updates vanish; train a float model");
          }
        });
    return chosen;
  }

  private static String some(Collection<String> names) {
    return names.stream().limit(NAMES_SHOWN).toList()
        + (names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "");
  }
}
