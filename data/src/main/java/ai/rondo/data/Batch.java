package ai.rondo.data;

import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import java.util.Map;

/**
 * Some samples, laid out as the model takes them.
 *
 * @since 0.2.0
 */
public final class Batch {
  private final Map<String, Tensor> inputs;
  private final Tensor target;

  /** Pairs the model's inputs with what its output should be. */
  public Batch(Map<String, Tensor> inputs, Tensor target) {
    this.inputs = Map.copyOf(inputs);
    this.target = target;
  }

  /** Returns the model's inputs. */
  public Map<String, Tensor> inputs() {
    return inputs;
  }

  /** Returns what the model's output should be. */
  public Tensor target() {
    return target;
  }

  /** Lets a trainer learn from the batch, and returns the loss. */
  double step(Trainer trainer) {
    return trainer.step(inputs, target);
  }

  /** Returns the loss under a trainer's current weights. */
  double evaluate(Trainer trainer) {
    return trainer.evaluate(inputs, target);
  }
}
