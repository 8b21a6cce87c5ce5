package ai.rondo.internal.fit;

import ai.rondo.graph.Model;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The mean of a trainer's weights over its steps, in which later ones count more. Each update moves
 * the weights about their best values, and the mean lies nearer to those than the last update does.
 */
public final class AveragedWeights {
  private static final int STEPS_APART = 4;

  private final Trainer trainer;
  private final Map<String, double[]> means = new HashMap<>();
  private int steps;

  /** Follows a trainer whose parameters are all initializers of the main graph, without copies. */
  public AveragedWeights(Trainer trainer) {
    this.trainer = trainer;
  }

  /** Follows each step. The n-th of the weights that it takes counts about n³ times. */
  public void stepDone() {
    if (steps++ % STEPS_APART == 0) {
      double share = Math.min(1, 4.0 * STEPS_APART / steps);
      trainer
          .parameters()
          .forEach(
              (name, weight) -> {
                double[] values = weight.toDoubleArray();
                double[] mean = means.computeIfAbsent(name, first -> values);
                for (int i = 0; i < mean.length; i++) {
                  mean[i] += share * (values[i] - mean[i]);
                }
              });
    }
  }

  /** Returns the trainer's model with the mean weights. */
  public Model model() {
    Model model = trainer.model();
    Map<String, Tensor> weights = new LinkedHashMap<>(model.graph().initializers());
    means.forEach(
        (name, mean) ->
            weights.computeIfPresent(
                name, (same, last) -> Tensor.of(mean, last.shape()).cast(last.type())));
    return model.withGraph(model.graph().withInitializers(weights));
  }
}
