package ai.rondo.internal.trainer;

import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Everything that training changes. It is immutable, so a step that fails changes nothing.
 *
 * @param steps the batches seen
 * @param learningRate the rate of the next update
 * @param parameters the trained weights, by name
 * @param pending the gradients that no update has used yet
 * @param state what the last chunk left for the next, by input name
 */
public record Progress(
    long steps,
    double learningRate,
    Map<String, Parameter> parameters,
    Pending pending,
    Map<String, Tensor> state) {
  /**
   * Accumulated gradients.
   *
   * @param batches how many batches they come from
   * @param shares their gradients, in parts whose means add up; empty if there are no batches
   */
  public record Pending(long batches, List<Share> shares) {
    static final Pending NONE = new Pending(0, List.of());

    Pending plus(List<Share> more) {
      List<Share> totals = new ArrayList<>(more);
      for (int i = 0; i < shares.size(); i++) {
        totals.set(i, shares.get(i).plus(more.get(i)));
      }
      return new Pending(batches + 1, totals);
    }
  }

  /** Returns the progress before the first step. */
  public static Progress start(Map<String, Tensor> weights, UpdateRule rule, double learningRate) {
    Map<String, Parameter> parameters = new LinkedHashMap<>();
    weights.forEach(
        (name, value) -> parameters.put(name, Parameter.untrained(value, rule.momentCount())));
    return new Progress(0, learningRate, parameters, Pending.NONE, Map.of());
  }

  /** Returns the weights, by name. */
  public Map<String, Tensor> weights() {
    Map<String, Tensor> weights = new LinkedHashMap<>();
    parameters.forEach((name, parameter) -> weights.put(name, parameter.value()));
    return weights;
  }

  /** Returns the name of the first tensor that holds infinity or NaN, or is about to overflow. */
  public static Optional<String> firstNonFinite(Map<String, Tensor> tensors) {
    return tensors.entrySet().stream()
        .filter(entry -> !Double.isFinite(Parameter.sumOfSquares(entry.getValue())))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Returns the name of the first parameter whose value or moments are not finite. */
  public Optional<String> firstOverflow() {
    return parameters.entrySet().stream()
        .filter(entry -> !entry.getValue().isFinite())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Counts a batch, with its gradients and the state that it leaves. */
  public Progress after(List<Share> gradients, Map<String, Tensor> nextState) {
    return new Progress(steps + 1, learningRate, parameters, pending.plus(gradients), nextState);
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
    Share total = Share.sumOfMeans(pending.shares);
    if (total.weight() > 0) {
      double scale =
          1.0 / total.weight() * (clipNorm > 0 ? Math.min(1, clipNorm / (total.norm() + 1e-6)) : 1);
      total
          .sums()
          .forEach(
              (name, sum) -> {
                if (!conditional.test(name) || Parameter.sumOfSquares(sum) != 0) {
                  next.computeIfPresent(
                      name, (key, before) -> rule.apply(before, sum, scale, learningRate));
                }
              });
    }
    return new Progress(steps, learningRate, next, Pending.NONE, state);
  }

  public Progress withLearningRate(double rate) {
    return new Progress(steps, rate, parameters, pending, state);
  }

  public Progress withState(Map<String, Tensor> nextState) {
    return new Progress(steps, learningRate, parameters, pending, nextState);
  }

  /** Goes back to earlier weights, and drops the gradients of the later ones. */
  public Progress withParameters(Map<String, Parameter> earlier) {
    return new Progress(steps, learningRate, earlier, Pending.NONE, state);
  }
}
