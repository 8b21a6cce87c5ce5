package ai.rondo.internal.trainer;

import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Everything that training changes. It is immutable, so a step that fails changes nothing.
 *
 * @param steps the batches seen
 * @param learningRate the rate of the next update
 * @param parameters the trained weights, by name
 * @param pendingBatches how many batches no update has used yet
 * @param pending their gradients, in parts whose means add up; empty if there are no such batches
 * @param state what the last chunk left for the next, by input name
 */
public record Progress(
    long steps,
    double learningRate,
    Map<String, Parameter> parameters,
    long pendingBatches,
    List<Share> pending,
    Map<String, Tensor> state) {
  /** Returns the progress before the first step. */
  public static Progress start(Map<String, Tensor> weights, UpdateRule rule, double learningRate) {
    Map<String, Parameter> parameters = new LinkedHashMap<>();
    weights.forEach(
        (name, value) -> {
          List<Tensor> moments =
              Collections.nCopies(rule.momentCount(), Parameter.zerosLike(value));
          parameters.put(name, new Parameter(value, moments, 0));
        });
    return new Progress(0, learningRate, parameters, 0, List.of(), Map.of());
  }

  /** Returns the weights, by name. */
  public Map<String, Tensor> weights() {
    Map<String, Tensor> weights = new LinkedHashMap<>();
    parameters.forEach((name, parameter) -> weights.put(name, parameter.value()));
    return weights;
  }

  /** Counts a batch, with its gradients and the state that it leaves. */
  public Progress after(List<Share> gradients, Map<String, Tensor> nextState) {
    List<Share> totals = new ArrayList<>(gradients);
    for (int i = 0; i < pending.size(); i++) {
      totals.set(i, pending.get(i).plus(gradients.get(i)));
    }
    return new Progress(steps + 1, learningRate, parameters, pendingBatches + 1, totals, nextState);
  }

  /**
   * Updates the weights with the mean of the pending gradients.
   *
   * @param clipNorm the largest norm of all gradients together, or 0 for any
   * @param conditional tells the weights that are left alone when their gradient is all zero,
   *     because they lie in a branch that was not taken
   */
  public Progress updated(UpdateRule rule, double clipNorm, Predicate<String> conditional) {
    Map<String, Parameter> next = new LinkedHashMap<>(parameters);
    Share total = Share.sumOfMeans(pending);
    if (total.weight() > 0) {
      double scale =
          1.0 / total.weight() * (clipNorm > 0 ? Math.min(1, clipNorm / (total.norm() + 1e-6)) : 1);
      for (Map.Entry<String, Tensor> sum : total.sums().entrySet()) {
        if (!conditional.test(sum.getKey()) || Parameter.sumOfSquares(sum.getValue()) != 0) {
          next.computeIfPresent(
              sum.getKey(),
              (name, before) -> rule.apply(before, sum.getValue(), scale, learningRate));
        }
      }
    }
    return withParameters(next);
  }

  public Progress withLearningRate(double rate) {
    return new Progress(steps, rate, parameters, pendingBatches, pending, state);
  }

  public Progress withState(Map<String, Tensor> nextState) {
    return new Progress(steps, learningRate, parameters, pendingBatches, pending, nextState);
  }

  /** Takes other weights, and drops the gradients of the present ones. */
  public Progress withParameters(Map<String, Parameter> others) {
    return new Progress(steps, learningRate, others, 0, List.of(), state);
  }
}
