package ai.rondo.internal.trainer;

import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The data of one step.
 *
 * @param inputs the model's inputs, by name
 * @param targets the targets, by trained value
 */
public record Batch(Map<String, Tensor> inputs, Map<String, Expected> targets) {
  /** Returns the batch with 0 for each number that is not finite. */
  public Batch zeroed() {
    Map<String, Tensor> finiteInputs = new HashMap<>(inputs);
    finiteInputs.replaceAll((name, input) -> zeroed(input));
    Map<String, Expected> finiteTargets = new HashMap<>(targets);
    finiteTargets.replaceAll(
        (name, target) ->
            new Expected(
                zeroed(target.values()), target.weights(), target.lengths(), target.labelCounts()));
    return new Batch(finiteInputs, finiteTargets);
  }

  /** Names the first input that holds NaN or infinity. */
  public Optional<String> nonFiniteInput() {
    return inputs.entrySet().stream()
        .filter(input -> !isFinite(input.getValue()))
        .map(Map.Entry::getKey)
        .sorted()
        .findFirst();
  }

  /** Returns whether every input and target is finite. */
  public boolean isFinite() {
    return nonFiniteInput().isEmpty()
        && targets.values().stream().allMatch(target -> isFinite(target.values()));
  }

  private static boolean isFinite(Tensor tensor) {
    return !tensor.type().isFloatingPoint() || Double.isFinite(Parameter.sumOfSquares(tensor));
  }

  private static Tensor zeroed(Tensor tensor) {
    if (isFinite(tensor)) {
      return tensor;
    }
    double[] values =
        Arrays.stream(tensor.toDoubleArray()).map(x -> Double.isFinite(x) ? x : 0).toArray();
    return Tensor.wrap(values, tensor.shape()).cast(tensor.type());
  }
}
