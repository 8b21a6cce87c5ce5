package ai.rondo.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.graph.Model;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** A model whose output is its one weight, perhaps activated, so a step shows a loss's gradient. */
final class Probe {
  private static final double STEP = 1e-6;

  private Probe() {}

  static Trainer trainer(Loss loss, String activation, Tensor weight) {
    Sketch s = new Sketch(17, 0);
    Model model = s.finish(List.of(s.op(activation, s.graph.constant("w", weight))));
    return Trainer.of(
        model, TrainingOptions.of(loss, Optimizer.sgd(1, 0)).withParameters(List.of("w")));
  }

  /** Checks a loss's value, and holds its gradient against central differences. */
  static void check(Loss loss, String activation, Tensor weight, Target target, double expected) {
    Trainer trainer = trainer(loss, activation, weight);
    assertThat(trainer.step(Map.of(), target)).isCloseTo(expected, within(1e-12));
    double[] after = trainer.parameters().get("w").toDoubleArray();
    for (int i = 0; i < after.length; i++) {
      double[] w = weight.toDoubleArray();
      double gradient = w[i] - after[i];
      w[i] += STEP;
      double up =
          trainer(loss, activation, Tensor.of(w, weight.shape())).evaluate(Map.of(), target);
      w[i] -= 2 * STEP;
      double down =
          trainer(loss, activation, Tensor.of(w, weight.shape())).evaluate(Map.of(), target);
      assertThat(gradient).isCloseTo((up - down) / (2 * STEP), within(1e-7));
    }
  }

  static void assertClose(Map<String, Tensor> actual, Map<String, Tensor> expected) {
    assertThat(actual.keySet()).isEqualTo(expected.keySet());
    expected.forEach(
        (name, value) ->
            assertThat(actual.get(name).toDoubleArray())
                .as(name)
                .containsExactly(value.toDoubleArray(), within(1e-12)));
  }
}
