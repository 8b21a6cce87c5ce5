package ai.rondo.internal.trainer;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * Maps the parameters that an optimiser updates to the model's constants that hold them, and back.
 */
public final class TrainedWeights {
  private final ModelConstants source;
  private final Map<String, Weight> weights = new LinkedHashMap<>();

  /**
   * Takes the weights that are not frozen.
   *
   * @param outputs the values that losses are taken of
   */
  public TrainedWeights(ParameterChoice choice, List<String> outputs) {
    source = choice.constants;
    for (Weight weight : choice.weights) {
      if (weight.frozen()) {
        continue;
      }
      ElementType type = weight.value().type();
      if (type != ElementType.FLOAT && type != ElementType.DOUBLE) {
        throw new UnsupportedModelException(
            "weight \"%s\" is %s, in which small updates vanish; train a float model"
                .formatted(weight.name(), type));
      }
      weights.put(weight.name(), weight);
    }
    if (weights.isEmpty()) {
      throw new InvalidDataException(
          "there is nothing to train: "
              + ParameterChoice.quoted(outputs)
              + (choice.constants.learned().isEmpty()
                  ? " depends on no floating-point weight; if the model is quantised, train its"
                      + " float original"
                  : " depends on no weight that is not frozen; TrainingOptions.withUnfrozen trains"
                      + " a fixed one"));
    }
  }

  /** Returns the parameters as the model holds them. */
  public Map<String, Tensor> initial() {
    Map<String, Tensor> values = new LinkedHashMap<>();
    weights.forEach((name, weight) -> values.put(name, weight.value()));
    return values;
  }

  /** Returns the names of all the constants that change. */
  public Set<String> constants() {
    Set<String> names = new LinkedHashSet<>();
    weights.values().forEach(weight -> names.addAll(weight.names()));
    return names;
  }

  /** Returns, for each constant that changes, the first one that always has the same value. */
  public Map<String, String> originals() {
    Map<String, String> originals = new LinkedHashMap<>();
    for (Weight weight : weights.values()) {
      for (Ties.Copy copy : weight.copies()) {
        boolean same =
            !copy.transposed() && weight.padding().isEmpty() && copy.value().equals(weight.value());
        originals.put(copy.name(), same ? weight.name() : copy.name());
      }
    }
    return originals;
  }

  /** Returns the constants' values that go with some values of the parameters. */
  public Map<String, Tensor> spread(Map<String, Tensor> parameters) {
    Map<String, Tensor> constants = new LinkedHashMap<>();
    parameters.forEach(
        (name, value) ->
            weight(name).copies().forEach(copy -> constants.put(copy.name(), copy.from(value))));
    return constants;
  }

  /** Turns the gradients of the constants into those of the parameters, adding up tied copies. */
  public Map<String, Tensor> gathered(Map<String, Tensor> byConstant) {
    Map<String, Tensor> sums = new LinkedHashMap<>();
    weights.forEach((name, weight) -> sums.put(name, weight.gradient(byConstant)));
    return sums;
  }

  /** Returns whether a parameter lies wholly in subgraphs, which a run may never enter. */
  public boolean isNested(String parameter) {
    return weight(parameter).names().stream().allMatch(source::isNested);
  }

  /** Returns the original model with some values of the parameters. */
  public Model modelWith(Map<String, Tensor> parameters) {
    return source.with(spread(parameters));
  }

  /**
   * Returns the parameters' names, and a line for each copy and each padding row that no option
   * asked for. Checkpoints hold a digest of them, so the rule must never change.
   */
  public Set<String> signature() {
    Set<String> lines = new TreeSet<>(weights.keySet());
    weights.forEach(
        (name, weight) ->
            weight.names().stream().skip(1).forEach(copy -> lines.add(copy + " copies " + name)));
    for (Weight weight : weights.values()) {
      weight.padding().stream()
          .filter(rows -> !rows.everyZero())
          .forEach(rows -> lines.add(rows.table().name() + " keeps " + rows.rows()));
    }
    return lines;
  }

  private Weight weight(String parameter) {
    return Objects.requireNonNull(weights.get(parameter));
  }
}
