package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static ai.rondo.training.Nets.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A model's own lengths mask its loss. The batches have as many rows as steps. */
class ModelLengthsTest {
  private static final double NAN = Double.NaN;
  private static final TrainingOptions MAE =
      TrainingOptions.of(Loss.meanAbsoluteError(), Optimizer.sgd(0.1, 0));
  private static final Map<String, Tensor> INPUTS =
      Map.of("x", doubles(1, NAN, 1, 1).reshape(2, 2, 1), "n", longs(1, 2));

  /** Adds to a graph, given the layer's batch-first output, last state and order of rows. */
  private interface Head {
    Wire of(Sketch s, Wire steps, Wire last, Wire order);
  }

  /** As PyTorch exports a packed sequence: the rows are sorted. The layer's output is all zeros. */
  private static Model packed(Head head) {
    Sketch s = new Sketch(17, 0);
    Wire x = s.graph.input(ValueInfo.tensor("x", ElementType.DOUBLE, "N", "T", "1"));
    Wire n = s.graph.input(ValueInfo.tensor("n", ElementType.INT64, "N"));
    List<Wire> sorted = s.op("TopK", 2, n, s.op("Shape", n));
    Wire front = x.matMul(s.constant(doubles(2).reshape(1, 1)));
    List<Wire> layer =
        s.op(
            "RNN hidden_size=1",
            2,
            s.op("Gather", front, sorted.get(1)).transpose(1, 0, 2),
            s.constant(Tensor.zeros(ElementType.DOUBLE, 1, 1, 1)),
            s.constant(Tensor.zeros(ElementType.DOUBLE, 1, 1, 1)),
            s.none(),
            s.op("Cast to=6", sorted.get(0)));
    Wire steps = layer.get(0).squeeze(1, 3).transpose(1, 0);
    return s.finish(List.of(head.of(s, steps, layer.get(1), sorted.get(1))));
  }

  private static Wire putBack(Sketch s, Wire steps, Wire last, Wire order) {
    Wire numbers = s.op("Range", s.integer(0), s.op("Size", order), s.integer(1));
    return s.op("Gather", steps, s.op("ScatterElements", order, order, numbers));
  }

  @Test
  void paddingCountsForNothingInEitherOrderOfRows() {
    Trainer original = Trainer.of(packed(ModelLengthsTest::putBack), MAE);
    assertThat(original.plan().lengths()).isEqualTo(Map.of("y0", "n"));
    assertThat(original.step(INPUTS, doubles(1, NAN, 2, 6).reshape(2, 2))).isEqualTo(3);
    Trainer sorted = Trainer.of(packed((s, steps, last, order) -> steps), MAE);
    assertThat(sorted.step(INPUTS, doubles(2, 6, 1, NAN).reshape(2, 2))).isEqualTo(3);
  }

  @Test
  void theCallerMayOverrideOrIgnoreThem() {
    Model model = packed(ModelLengthsTest::putBack);
    Tensor target = doubles(1, 7, 2, 6).reshape(2, 2);
    Target first = Target.of(target).withLengths(longs(1, 1));
    assertThat(Trainer.of(model, MAE).evaluate(INPUTS, first)).isEqualTo(1.5);
    assertThat(Trainer.of(model, MAE.withLengthsIgnored()).evaluate(INPUTS, target)).isEqualTo(4);
  }

  @Test
  void aSummaryIsNotMaskedAndMergedStepsAreRefused() {
    WeightPlan summary = Trainer.of(packed((s, steps, last, order) -> last), MAE).plan();
    assertThat(summary.lengths()).isEmpty();
    Model flat = packed((s, steps, last, order) -> steps.reshape(-1));
    Tensor target = doubles(1, 7, 2, 6);
    assertThatThrownBy(() -> Trainer.of(flat, MAE).step(INPUTS, target))
        .hasMessageContaining("cannot mask the loss of \"y0\"");
    assertThat(
            Trainer.of(flat, MAE).step(INPUTS, Target.of(target).withWeights(doubles(1, 0, 1, 1))))
        .isEqualTo(3);
  }
}
