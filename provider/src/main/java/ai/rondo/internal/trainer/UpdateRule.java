package ai.rondo.internal.trainer;

import static ai.rondo.internal.trainer.Parameter.elements;
import static ai.rondo.internal.trainer.Parameter.zerosLike;

import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.List;

/** An optimiser's arithmetic, done in double and rounded once to the weight's type. */
public sealed interface UpdateRule {
  /** Returns how many running averages it keeps for each weight. */
  int momentCount();

  /** Returns the parameter after one update with the gradient {@code scale · sum}. */
  Parameter apply(Parameter before, Tensor sum, double scale, double rate);

  /** Names the rule and its settings. Checkpoints hold this text, so it must never change. */
  String describe();

  /** v = momentum · v + g, and w = w − rate · v. */
  record Sgd(double momentum) implements UpdateRule {
    @Override
    public int momentCount() {
      return 1;
    }

    @Override
    public Parameter apply(Parameter before, Tensor sum, double scale, double rate) {
      Parameter after =
          new Parameter(zerosLike(sum), List.of(zerosLike(sum)), before.updates() + 1);
      Object gradients = elements(sum);
      Object oldWeights = elements(before.value());
      Object oldVelocities = elements(before.moments().get(0));
      Object weights = elements(after.value());
      Object velocities = elements(after.moments().get(0));
      for (int i = 0, n = sum.size(); i < n; i++) {
        double v = momentum * Storage.get(oldVelocities, i) + scale * Storage.get(gradients, i);
        Storage.set(velocities, i, v);
        Storage.set(weights, i, Storage.get(oldWeights, i) - rate * v);
      }
      return after;
    }

    @Override
    public String describe() {
      return "SGD(momentum " + Decimals.of(momentum) + ")";
    }
  }

  /** Adam with bias correction and with weight decay apart from the gradient. */
  record Adam(double beta1, double beta2, double epsilon, double decay) implements UpdateRule {
    @Override
    public int momentCount() {
      return 2;
    }

    @Override
    public Parameter apply(Parameter before, Tensor sum, double scale, double rate) {
      Parameter after =
          new Parameter(
              zerosLike(sum), List.of(zerosLike(sum), zerosLike(sum)), before.updates() + 1);
      double stride = rate / (1 - StrictMath.pow(beta1, (double) after.updates()));
      double correction = 1 / Math.sqrt(1 - StrictMath.pow(beta2, (double) after.updates()));
      Object gradients = elements(sum);
      Object oldWeights = elements(before.value());
      Object oldMeans = elements(before.moments().get(0));
      Object oldSquares = elements(before.moments().get(1));
      Object weights = elements(after.value());
      Object means = elements(after.moments().get(0));
      Object squares = elements(after.moments().get(1));
      for (int i = 0, n = sum.size(); i < n; i++) {
        double g = scale * Storage.get(gradients, i);
        double mean = beta1 * Storage.get(oldMeans, i) + (1 - beta1) * g;
        double square = beta2 * Storage.get(oldSquares, i) + (1 - beta2) * g * g;
        double decayed = Storage.get(oldWeights, i) * (1 - rate * decay);
        Storage.set(means, i, mean);
        Storage.set(squares, i, square);
        Storage.set(
            weights, i, decayed - stride * mean / (Math.sqrt(square) * correction + epsilon));
      }
      return after;
    }

    @Override
    public String describe() {
      return "AdamW(decay %s, betas %s and %s, epsilon %s)"
          .formatted(
              Decimals.of(decay), Decimals.of(beta1), Decimals.of(beta2), Decimals.of(epsilon));
    }
  }
}
