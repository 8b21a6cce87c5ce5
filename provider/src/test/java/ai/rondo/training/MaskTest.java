package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static ai.rondo.training.Nets.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.error.NonFiniteLossException;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Masks, weights and lengths. */
class MaskTest {
  private static final double NAN = Double.NaN;
  private static final Tensor OUTPUT = doubles(1, 2, 3, 4, 5, 6).reshape(2, 3, 1);
  private static final Target ZEROS = Target.of(Tensor.zeros(ElementType.DOUBLE, 2, 3));
  private static final TrainingOptions SGD =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.1, 0));

  private static void check(Target target, double expected) {
    Probe.check(Loss.meanAbsoluteError(), "Identity", OUTPUT, target, expected);
  }

  @Test
  void weightsGoWithTheLeadingAxes() {
    check(ZEROS.withWeights(doubles(3, 1)), (3 * 6 + 15) / 12.0);
    check(ZEROS.withWeights(doubles(0, 0, 0.5).reshape(1, 3)), 4.5);
    boolean[] mask = {true, false, false, true, true, false};
    check(ZEROS.withWeights(Tensor.of(mask, 2, 3, 1)), 10 / 3.0);
    check(ZEROS.withWeights(doubles(0, 0)), 0);
    assertThatThrownBy(() -> check(ZEROS.withWeights(doubles(1, 1, 1)), 0))
        .hasMessageContaining("the weights are [3], expected the leading axes of [2,3]");
    assertThatThrownBy(() -> check(ZEROS.withWeights(doubles(1, -1)), 0))
        .hasMessageContaining("the weights hold -1.0");
  }

  @Test
  void lengthsFindTheRowsByTheirNumber() {
    Target padded = Target.of(doubles(0, NAN, NAN, 0, 0, NAN).reshape(2, 3));
    check(padded.withLengths(longs(1, 2)), 10 / 3.0);
    check(ZEROS.withLengths(longs(2, 0, 1)), 8 / 3.0);
    check(padded.withLengths(longs(1, 2)).withWeights(doubles(0, 1)), 4.5);
    assertThatThrownBy(() -> check(ZEROS.withLengths(longs(1, 4)), 0))
        .hasMessageContaining("the length of row 1 is 4, expected 0 to 3");
  }

  @Test
  void asManyRowsAsStepsNeedTheTimeAxis() {
    Tensor output = doubles(1, 2, 3, 4).reshape(2, 2);
    Target target = Target.of(Tensor.zeros(ElementType.DOUBLE, 2, 2)).withLengths(longs(2, 0));
    Loss loss = Loss.meanAbsoluteError();
    Probe.check(loss.withTimeAxis(0), "Identity", output, target, 2);
    Probe.check(loss.withTimeAxis(-1), "Identity", output, target, 1.5);
    assertThatThrownBy(() -> Probe.check(loss, "Identity", output, target, 0))
        .hasMessageContaining("set the time axis");
  }

  @Test
  void maskedLabelsAreNeverRead() {
    Tensor scores = Tensor.zeros(ElementType.DOUBLE, 1, 3, 2);
    Target target = Target.of(longs(2, 99)).withLengths(longs(1));
    Probe.check(Loss.crossEntropy().withClassAxis(1), "Identity", scores, target, Math.log(3));
  }

  @Test
  void nanInThePaddingOfAnInputIsHarmless() {
    Tensor x = Nets.x(1, 4, 1).get("x");
    Tensor y = Nets.y(1, 4, 1);
    Trainer cut = Trainer.of(Nets.lstm(3, 1, 0), SGD);
    double loss = cut.step(Map.of("x", Nets.part(x, 0, 3)), Nets.part(y, 0, 3));

    double[] padded = x.toDoubleArray();
    padded[7] = NAN;
    Map<String, Tensor> inputs = Map.of("x", Tensor.of(padded, x.shape()));
    Trainer masked = Trainer.of(Nets.lstm(3, 1, 0), SGD);
    assertThat(masked.step(inputs, Target.of(y).withWeights(doubles(1, 1, 1, 0))))
        .isCloseTo(loss, within(1e-12));
    Probe.assertClose(masked.parameters(), cut.parameters());
    assertThatThrownBy(() -> masked.step(inputs, y))
        .isInstanceOf(NonFiniteLossException.class)
        .hasMessageContaining("input \"x\" is not finite");
  }
}
