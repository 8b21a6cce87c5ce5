package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RandomOperatorsTest {
  private static final int COUNT = 20_000;

  /** Returns a model of one node whose operands are constants, which invites folding. */
  private static Model model(
      String operator, Map<String, Attribute> attributes, Tensor... operands) {
    GraphBuilder builder = new GraphBuilder(operator, 22);
    Wire[] wires =
        Stream.of(operands).map(value -> builder.constant("c", value)).toArray(Wire[]::new);
    builder.output(builder.op(operator, attributes, wires), ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  private static Model seeded(Model model, float seed) {
    Node node = model.graph().nodes().get(0).withAttribute("seed", Attribute.of(seed));
    return model.withGraph(model.graph().withNodes(List.of(node, model.graph().nodes().get(1))));
  }

  private static List<Tensor> twoRuns(Model model) {
    Session session = Session.open(model);
    return List.of(session.run(Map.of()).get("y"), session.run(Map.of()).get("y"));
  }

  private static double[] draw(Model model) {
    return twoRuns(seeded(model, 1)).get(0).toDoubleArray();
  }

  private static Tensor halves(int... shape) {
    double[] values = new double[Shapes.size(shape)];
    Arrays.fill(values, 0.5);
    return Tensor.wrap(values, shape);
  }

  static Stream<Model> everyOperator() {
    Map<String, Attribute> shape = Map.of("shape", Attribute.ints(99));
    return Stream.of(
        model("RandomNormal", shape),
        model("RandomUniform", shape),
        model("RandomNormalLike", Map.of(), halves(99)),
        model("RandomUniformLike", Map.of(), halves(99)),
        model("Bernoulli", Map.of(), halves(99)),
        model("Multinomial", Map.of(), halves(99, 3)));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("everyOperator")
  void aSeedDecidesTheWholeSeriesOfRuns(Model model) {
    List<Tensor> runs = twoRuns(seeded(model, 0.5f));
    assertThat(runs).doesNotHaveDuplicates().isEqualTo(twoRuns(seeded(model, 0.5f)));
    assertThat(runs).doesNotContainAnyElementsOf(twoRuns(seeded(model, 0.25f)));
    assertThat(twoRuns(model)).doesNotHaveDuplicates().doesNotContainAnyElementsOf(twoRuns(model));
  }

  @Test
  void everyIterationOfALoopDrawsAnew() {
    GraphBuilder builder = new GraphBuilder("loop", 22);
    GraphBuilder body = builder.subgraph("body");
    body.input(ValueInfo.undeclared("i"));
    body.output(body.input(ValueInfo.undeclared("go")), ValueInfo.undeclared("goOn"));
    body.output(
        body.op("RandomNormal", Map.of("shape", Attribute.ints(1), "seed", Attribute.of(1f))),
        ValueInfo.undeclared("draw"));
    builder.output(
        builder.op(
            "Loop", Map.of("body", Attribute.of(body.build())), builder.ints(5), builder.wire("")),
        ValueInfo.undeclared("y"));
    assertThat(
            twoRuns(builder.buildModel()).stream()
                .flatMapToDouble(y -> Arrays.stream(y.toDoubleArray()))
                .toArray())
        .hasSize(10)
        .doesNotHaveDuplicates();
  }

  @Test
  void normalDrawsHaveTheirMeanAndShareWithinOneDeviation() {
    double[] y =
        draw(
            model(
                "RandomNormalLike",
                Map.of("mean", Attribute.of(3f), "scale", Attribute.of(2f)),
                halves(COUNT)));
    assertThat(Arrays.stream(y).average().orElseThrow()).isCloseTo(3, within(0.05));
    assertThat(Arrays.stream(y).filter(x -> Math.abs(x - 3) < 2).count() / (double) COUNT)
        .isCloseTo(0.6827, within(0.012));
  }

  @Test
  void uniformDrawsStayBelowTheTopEvenWhenRounded() {
    Tensor like = halves(COUNT).cast(ElementType.BFLOAT16);
    DoubleSummaryStatistics y =
        Arrays.stream(draw(model("RandomUniformLike", Map.of("low", Attribute.of(-1f)), like)))
            .summaryStatistics();
    assertThat(y.getMin()).isEqualTo(-1);
    assertThat(y.getMax()).isGreaterThan(0.99).isLessThan(1);
    assertThat(y.getAverage()).isCloseTo(0, within(0.015));
  }

  @Test
  void classesAreDrawnByTheirProbabilities() {
    Tensor logits =
        Tensor.of(
            new double[] {
              Double.NEGATIVE_INFINITY, 900, Double.NEGATIVE_INFINITY, 900 + Math.log(3)
            },
            1,
            4);
    double[] y = draw(model("Multinomial", Map.of("sample_size", Attribute.of(COUNT)), logits));
    assertThat(y).containsOnly(1, 3);
    assertThat(Arrays.stream(y).average().orElseThrow()).isCloseTo(2.5, within(0.025));
    assertThat(draw(model("Bernoulli", Map.of(), Tensor.of(new float[] {0, 1}, 2))))
        .containsExactly(0, 1);
    assertThatThrownBy(() -> draw(model("Bernoulli", Map.of(), Tensor.of(new float[] {2}, 1))))
        .hasMessageContaining("expected a probability");
  }
}
