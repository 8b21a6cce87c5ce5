package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Limits;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What holds of loops besides their derivatives, which {@link GradientRulesTest} checks. */
class LoopTrainingTest {
  private static final TrainingOptions SGD =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(1, 0));

  /** A trip that wrote the whole input's gradient would make the backward pass quadratic. */
  @Test
  void noTripHandlesTheGradientOfTheWholeSequence() {
    for (LoopCases.Pick pick :
        List.<LoopCases.Pick>of(
            LoopCases::picked, LoopCases::sliced, LoopCases::nested, LoopTrainingTest::sometimes)) {
      Sketch s = new Sketch(17, 0);
      Model model = s.finish(LoopCases.cell(s, 3, pick));
      Graph both = Gradients.of(model, List.of("y1"), List.of("x0")).model().graph();
      assertThat(both.nodes().stream().flatMap(node -> Graphs.subgraphs(node).stream()))
          .hasSize(2)
          .flatMap(Graphs::allNodes)
          .map(Node::opType)
          .doesNotContain("ScatterAdd", "Positions", "Slice");
    }
  }

  /** A tape of all results so far, on each of 2,000 trips, would take 64 MB or more. */
  @Test
  void collectedResultsAreNotSavedOnEveryTrip() {
    SessionOptions small =
        SessionOptions.defaults().withLimits(Limits.defaults().withMaxRunBytes(8 << 20));
    for (String writer : List.of("Concat", "ScatterND")) {
      Sketch s = new Sketch(17, 0);
      Model model = s.finish(LoopCases.collecting(s, 2000, writer));
      Map<String, Tensor> seeds = Session.open(model).run(s.inputs);
      assertThat(Gradients.of(model, List.of("y0"), List.of("x0"), small).compute(s.inputs, seeds))
          .containsOnlyKeys("x0");
    }
  }

  private static Wire sometimes(GraphBuilder in, Wire sequence, Wire number) {
    return Sketch.choose(
        in,
        number.apply("Cast", Map.of("to", Attribute.of(ElementType.BOOL.onnxCode()))),
        then -> LoopCases.picked(then, sequence, number),
        otherwise -> otherwise.constant("blank", doubles(0, 0)));
  }

  @Test
  void weightsThatALoopPassesOnOrAScanSlicesAreTrained() {
    Sketch s = new Sketch(17, 0);
    Function<int[], Tensor> draw = shape -> Sketch.uniform(s.random, -1, 1, shape);
    Wire passed = s.graph.constant("passed", draw.apply(new int[] {2, 2}));
    LoopCases.Body step = (in, v) -> List.of(v.get(1), v.get(2).matMul(v.get(3)), v.get(3));
    Wire h = LoopCases.loop(s.graph, s.integer(2), step, 2, s.x(2), passed).get(0);
    LoopCases.Body layer = (in, v) -> List.of(v.get(0).matMul(v.get(1)));
    Wire y =
        h.apply(
            "Scan",
            Map.of("body", LoopCases.graph(s.graph, 2, layer), "num_scan_inputs", Attribute.of(1)),
            s.graph.constant("layers", draw.apply(new int[] {3, 2, 2})));
    Trainer trainer = Trainer.of(s.finish(List.of(y)), SGD);
    Map<String, Tensor> before = trainer.parameters();
    trainer.step(s.inputs, doubles(1, 1));
    assertThat(trainer.parameters())
        .containsOnlyKeys("passed", "layers")
        .allSatisfy((name, value) -> assertThat(value).isNotEqualTo(before.get(name)));
  }

  @Test
  void eachTripDropsOtherElements() {
    int size = 400;
    Sketch s = new Sketch(17, 0);
    Wire w = s.graph.constant("w", Tensor.zeros(ElementType.DOUBLE, size));
    LoopCases.Body body =
        (in, v) -> List.of(v.get(1), v.get(2).add(in.op("Dropout", w, s.real(0.5))));
    Tensor ones = Tensor.of(IntStream.range(0, size).mapToDouble(i -> 1).toArray(), size);
    Wire start = s.constant(Tensor.zeros(ElementType.DOUBLE));
    Model model = s.finish(LoopCases.loop(s.graph, s.integer(2), body, 1, start));
    Trainer trainer = Trainer.of(model, SGD.withParameters(List.of("w")));
    trainer.step(Map.of(), ones);
    // An element was kept on no trip, on one or on both.
    assertThat(Arrays.stream(trainer.parameters().get("w").toDoubleArray()).distinct())
        .containsExactlyInAnyOrder(0.0, 4.0 / size, 8.0 / size);
  }
}
