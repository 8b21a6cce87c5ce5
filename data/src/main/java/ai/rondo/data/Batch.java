package ai.rondo.data;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Answers;
import ai.rondo.training.Target;
import ai.rondo.training.Trainer;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Some samples, laid out as the model takes them.
 *
 * @since 0.2.0
 */
public final class Batch {
  private final Map<String, Tensor> inputs;
  private final Target first;

  /** The targets by the name of their value, or none if the trainer has only one loss. */
  private final Map<String, Target> named;

  /** Pairs the model's inputs with what its output should be. */
  public Batch(Map<String, Tensor> inputs, Tensor target) {
    this(inputs, Target.of(target));
  }

  /** Pairs the model's inputs with a target that may have masks, weights or lengths. */
  public Batch(Map<String, Tensor> inputs, Target target) {
    this.inputs = Map.copyOf(inputs);
    first = target;
    named = Map.of();
  }

  /** Pairs the model's inputs with a target for each trained value, by name. */
  public Batch(Map<String, Tensor> inputs, Map<String, Target> targets) {
    if (targets.isEmpty()) {
      throw new InvalidDataException("the batch has no target, expected at least one");
    }
    this.inputs = Map.copyOf(inputs);
    first = targets.values().iterator().next();
    named = Map.copyOf(targets);
  }

  /** Returns the model's inputs. */
  public Map<String, Tensor> inputs() {
    return inputs;
  }

  /** Returns what the model's output should be: of several, the first in their map's order. */
  public Tensor target() {
    return first.values();
  }

  /** Returns the target for a measure that knows only one, and counts all of its parts alike. */
  Tensor plainTarget() {
    if (named.size() > 1) {
      throw new InvalidDataException(
          "the batch has targets for "
              + new TreeSet<>(named.keySet())
              + ", expected only the one to measure");
    }
    Optional<Tensor> mask = first.weights().filter(this::isMask);
    if (mask.isPresent()) {
      double[] values = target().toDoubleArray();
      double[] counts = mask.get().toDoubleArray();
      Arrays.setAll(values, i -> counts[i] == 0 ? Double.NaN : values[i]);
      return Tensor.wrap(values, target().shape());
    }
    if (first.weights().isPresent()
        || first.lengths().isPresent()
        || first.labelCounts().isPresent()) {
      throw new InvalidDataException(
          "the batch's target has weights, lengths or label counts, which a metric would ignore;"
              + " measure it with Report.of");
    }
    return first.values();
  }

  /** Returns whether weights only say which elements of the target count. */
  private boolean isMask(Tensor weights) {
    return first.lengths().isEmpty()
        && Arrays.equals(weights.shape(), target().shape())
        && Arrays.stream(weights.toDoubleArray()).allMatch(weight -> weight == 0 || weight == 1);
  }

  /** Returns a trainer's answers to the target of its first loss. */
  Optional<Answers> answers(Trainer trainer) {
    return trainer.answers(inputs, named.getOrDefault(trainer.trainedValues().get(0), first));
  }

  /**
   * Returns the batch with a weight for each element of a lone target, as a trainer's loss has it.
   */
  Batch masked(Trainer trainer) {
    return named.size() > 1
        ? this
        : answers(trainer)
            .map(own -> new Batch(inputs, Target.of(target()).withWeights(own.weights())))
            .orElse(this);
  }

  /** Lets a trainer learn from the batch, and returns the loss. */
  double step(Trainer trainer) {
    return named.isEmpty() ? trainer.step(inputs, first) : trainer.step(inputs, named);
  }

  /** Returns the loss under a trainer's current weights. */
  double evaluate(Trainer trainer) {
    return named.isEmpty() ? trainer.evaluate(inputs, first) : trainer.evaluate(inputs, named);
  }
}
