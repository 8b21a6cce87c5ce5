package ai.rondo.training;

import ai.rondo.internal.trainer.Parameter;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The data of one step.
 *
 * @param inputs the model's inputs, by name
 * @param targets the targets, by trained value
 */
record Batch(Map<String, Tensor> inputs, Map<String, Target> targets) {
  /** Returns the batch with 0 for each number that is not finite. */
  Batch zeroed() {
    Map<String, Tensor> finiteInputs = new HashMap<>(inputs);
    finiteInputs.replaceAll((name, input) -> zeroed(input));
    Map<String, Target> finiteTargets = new HashMap<>(targets);
    finiteTargets.replaceAll(
        (name, target) ->
            new Target(zeroed(target.values), target.weights, target.lengths, target.labelCounts));
    return new Batch(finiteInputs, finiteTargets);
  }

  /** Names the first input that holds NaN or infinity. */
  Optional<String> nonFiniteInput() {
    return Parameter.firstNonFinite(new TreeMap<>(inputs));
  }

  /** Returns whether every input and target is finite. */
  boolean isFinite() {
    return inputs.values().stream().allMatch(Parameter::isFinite)
        && targets.values().stream().allMatch(target -> Parameter.isFinite(target.values));
  }

  private static Tensor zeroed(Tensor tensor) {
    if (Parameter.isFinite(tensor)) {
      return tensor;
    }
    double[] values =
        Arrays.stream(tensor.toDoubleArray()).map(x -> Double.isFinite(x) ? x : 0).toArray();
    return Tensor.wrap(values, tensor.shape()).cast(tensor.type());
  }
}
