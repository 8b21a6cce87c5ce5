package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A weighted sum of the losses of two outputs, y0 = x · w and y1 = (x · w)². */
class SeveralLossesTest {
  private static final TrainingOptions OPTIONS =
      TrainingOptions.of(Loss.meanSquaredError().times(0.5), Optimizer.sgd(0.1, 0))
          .withAddedLoss("y1", Loss.meanAbsoluteError().times(3));

  private static Trainer trainer(TrainingOptions options) {
    Sketch s = new Sketch(17, 0);
    Wire y = s.x(1, 1).matMul(s.graph.constant("w", doubles(1).reshape(1, 1)));
    return Trainer.of(s.finish(List.of(y, y.mul(y))), options);
  }

  /** Steps towards zeros, with weights for the second output alone. */
  private static double step(Trainer trainer, Tensor x, Tensor weights) {
    Target zeros = Target.of(Tensor.zeros(ElementType.DOUBLE, x.size()));
    return trainer.step(
        Map.of("x0", x.reshape(x.size(), 1)),
        Map.of("y0", zeros, "y1", zeros.withWeights(weights)));
  }

  @Test
  void eachLossIsItsOwnMean() {
    Trainer trainer = trainer(OPTIONS);
    // The loss is (0.5 · 2.5 + 3 · 4) · w².
    assertThat(step(trainer, doubles(1, 2), doubles(0, 1))).isEqualTo(13.25);
    Probe.assertClose(trainer.parameters(), Map.of("w", doubles(1 - 0.1 * 2 * 13.25)));
  }

  @Test
  void accumulatedBatchesAreOneEvenAcrossACheckpoint(@TempDir Path folder) {
    Trainer whole = trainer(OPTIONS);
    step(whole, doubles(1, 2, 3, 4), doubles(0.25, 1, 0, 2));

    Trainer first = trainer(OPTIONS.withAccumulation(3));
    step(first, doubles(1, 2), doubles(0.25, 1));
    step(first, doubles(3), doubles(0));
    first.saveCheckpoint(folder.resolve("run"));
    Trainer resumed = trainer(OPTIONS.withAccumulation(3));
    resumed.restoreCheckpoint(folder.resolve("run"));
    step(resumed, doubles(4), doubles(2));
    Probe.assertClose(resumed.parameters(), whole.parameters());
  }

  @Test
  void everyOutputNeedsItsTarget() {
    assertThatThrownBy(() -> trainer(OPTIONS).step(Map.of("x0", doubles(1)), doubles(1)))
        .hasMessage("found targets for [y0], expected one for each of [y0, y1]");
  }
}
