package ai.rondo.training;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.trainer.Decimals;
import ai.rondo.internal.trainer.UpdateRule;

/** How gradients change the weights. Each follows PyTorch's optimiser of the same name. */
public final class Optimizer {
  private final double learningRate;
  final UpdateRule rule;

  private Optimizer(double learningRate, UpdateRule rule) {
    this.learningRate = notNegative("the learning rate", learningRate);
    this.rule = rule;
  }

  /** Returns gradient descent with momentum, from 0 (none) to less than 1. */
  public static Optimizer sgd(double learningRate, double momentum) {
    return new Optimizer(learningRate, new UpdateRule.Sgd(fraction("the momentum", momentum)));
  }

  /** Returns Adam with β₁ = 0.9, β₂ = 0.999 and ε = 1e-8. */
  public static Optimizer adam(double learningRate) {
    return adamW(learningRate, 0);
  }

  /** Returns {@link #adam} that also shrinks each weight by rate × decay per update. */
  public static Optimizer adamW(double learningRate, double weightDecay) {
    return adamW(learningRate, weightDecay, 0.9, 0.999, 1e-8);
  }

  /** Returns AdamW with every setting given. With a decay of 0 it is Adam. */
  public static Optimizer adamW(
      double learningRate, double weightDecay, double beta1, double beta2, double epsilon) {
    if (notNegative("epsilon", epsilon) == 0) {
      throw new InvalidDataException("epsilon is 0, expected more");
    }
    return new Optimizer(
        learningRate,
        new UpdateRule.Adam(
            fraction("beta1", beta1),
            fraction("beta2", beta2),
            epsilon,
            notNegative("the weight decay", weightDecay)));
  }

  /**
   * Returns the rate of the first update.
   *
   * @since 0.3.0
   */
  public double learningRate() {
    return learningRate;
  }

  static double notNegative(String what, double value) {
    if (!(value >= 0 && Double.isFinite(value))) {
      throw new InvalidDataException(
          what + " is " + value + ", expected a finite number, at least 0");
    }
    return value;
  }

  private static double fraction(String what, double value) {
    if (!(value >= 0 && value < 1)) {
      throw new InvalidDataException(
          what + " is " + value + ", expected at least 0 and less than 1");
    }
    return value;
  }

  /** Names the rule and its settings. Checkpoints hold this text, so it never changes. */
  @Override
  public String toString() {
    return rule.describe() + " at rate " + Decimals.of(learningRate);
  }
}
