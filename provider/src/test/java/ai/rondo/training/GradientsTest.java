package ai.rondo.training;

import static ai.rondo.training.Nets.doubles;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class GradientsTest {
  private static final String GRADIENT = "ai.onnx.preview.training::Gradient";

  /** Starts y = a²·w, with the intermediate "square". */
  private static Sketch squareTimesWeight() {
    Sketch s = new Sketch(13, 0);
    Wire a = s.given(doubles(1, 2));
    s.graph.add(Node.of("Mul", List.of(a.name(), a.name()), List.of("square")));
    s.graph.add(
        Node.of(
            "Mul", List.of("square", s.graph.constant("w", doubles(3, 5)).name()), List.of("y")));
    return s;
  }

  private static List<Wire> gradient(
      Sketch s, String y, List<String> xs, List<String> zs, Wire... inputs) {
    return s.graph.op(
        GRADIENT,
        Map.of("y", Attribute.of(y), "xs", new Attribute.Texts(xs), "zs", new Attribute.Texts(zs)),
        xs.size(),
        List.of(inputs));
  }

  @Test
  void takesGradientsByInputsWeightsAndIntermediates() {
    Sketch s = squareTimesWeight();
    Wire unused = s.x(3);
    Gradients gradients =
        Gradients.of(
            s.finish(List.of(s.graph.wire("y"))),
            List.of("y0"),
            List.of("x0", "w", "square", unused.name()));
    Map<String, Tensor> expected =
        Map.of(
            "x0",
            doubles(6, 200),
            "w",
            doubles(1, 40),
            "square",
            doubles(3, 50),
            "x1",
            doubles(0, 0, 0));
    assertThat(gradients.compute(s.inputs, Map.of("y0", doubles(1, 10)))).isEqualTo(expected);

    s.inputs.put("seed_y0", doubles(1, 10));
    assertThat(Session.open(ModelFiles.toBytes(gradients.model())).run(s.inputs))
        .containsEntry("y0", doubles(3, 20))
        .containsEntry("grad_w", doubles(1, 40));
  }

  @Test
  void settingsAndZeroStatesAreNoWeights() {
    Sketch s = new Sketch(13, 0);
    Wire state = s.constant(doubles(0, 0));
    Wire gate =
        state
            .matMul(s.graph.constant("R", doubles(1, 2)))
            .add(s.graph.constant("bias", doubles(0)));
    Wire y =
        gate.mul(state)
            .add(s.real(1e-5))
            .apply("Pow", s.constant(doubles(2, 3)))
            .mul(s.graph.constant("gain", doubles(1, 1)));
    assertThat(Gradients.weightsOf(s.finish(List.of(y)))).containsExactly("R", "bias", "gain");
  }

  @Test
  void emitsOnlyWhatIsAskedFor() {
    Function<String, List<Node>> recurrent =
        by ->
            Gradients.of(Nets.lstm(2, 1, 0), List.of("y"), List.of(by))
                .model()
                .graph()
                .nodes()
                .stream()
                .filter(node -> node.opType().startsWith("LSTM"))
                .toList();
    assertThat(recurrent.apply("head.W")).extracting(Node::opType).containsExactly("LSTM");
    assertThat(recurrent.apply("rnn.R"))
        .extracting(Node::opType)
        .containsExactly("LSTMForward", "LSTMGrad");
    assertThat(recurrent.apply("rnn.R").get(1).outputs())
        .filteredOn(name -> !name.isEmpty())
        .hasSize(1);
  }

  @Test
  void aNodeWithoutARuleIsNamedOnlyIfItIsInTheWay() {
    Sketch s = new Sketch(13, 0);
    Wire x = s.given(doubles(1, 2));
    Node sum = Node.of("ai.rondo::SumTo", List.of(x.name(), s.ints(2).name()), List.of("sum"));
    Model model = s.finish(List.of(s.graph.add(sum.withName("decoder")).get(0).tanh().mul(s.x(2))));
    assertThatThrownBy(() -> Gradients.of(model, List.of("y0"), List.of("x0")))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessage("ai.rondo::SumTo \"decoder\": has no gradient rule");
    assertThat(
            Gradients.of(model, List.of("y0"), List.of("x1"))
                .compute(s.inputs, Map.of("y0", doubles(1, 0)))
                .get("x1")
                .toDoubleArray()[0])
        .isBetween(0.76, 0.77);
  }

  @Test
  void anInputWithoutARuleIsNamed() {
    Sketch s = new Sketch(13, 0);
    Model model =
        s.finish(
            List.of(
                s.op("Dropout", s.x(2), s.given(Tensor.of(new double[] {0.5})), s.truth(true))));
    assertThatThrownBy(() -> Gradients.of(model, List.of("y0"), List.of("x1")))
        .hasMessageEndingWith("has no gradient rule for its input ratio");
  }

  @Test
  void dropoutInABranchUsesTheForwardMask() {
    Sketch s = new Sketch(13, 0);
    double[] ones = new double[64];
    Arrays.fill(ones, 1);
    Wire x = s.given(doubles(ones));
    Wire y =
        s.choose(true, then -> then.op("Dropout", x, s.real(0.5), s.truth(true)), otherwise -> x);
    s.inputs.put("seed_y0", doubles(ones));
    Map<String, Tensor> results =
        Session.open(Gradients.of(s.finish(List.of(y)), List.of("y0"), List.of("x0")).model())
            .run(s.inputs);
    assertThat(results.get("y0").toDoubleArray()).containsOnly(0, 2);
    assertThat(results.get("grad_x0")).isEqualTo(results.get("y0"));
  }

  @Test
  void tiesShareTheGradientAndZeroHasAFiniteOne() {
    Sketch s = new Sketch(13, 0);
    Wire x = s.given(doubles(0, 0));
    Model model =
        s.finish(
            List.of(
                s.op("ReduceMax", x)
                    .add(s.op("ReduceL2", x))
                    .add(s.op("ReduceSum", x.mul(x).apply("Sqrt")))));
    assertThat(
            Gradients.of(model, List.of("y0"), List.of("x0"))
                .compute(s.inputs, Map.of("y0", doubles(1))))
        .containsEntry("x0", doubles(0.5, 0.5));
  }

  @Test
  void gradientsFollowChangingShapesAndIndices() {
    Sketch s = new Sketch(13, 0);
    Model model = s.finish(List.of(s.op("Gather", s.x(3), s.given(Tensor.of(new long[] {0}, 1)))));
    Gradients gradients = Gradients.of(model, List.of("y0"), List.of("x0"));
    for (int[] sizeAndIndex : new int[][] {{3, 0}, {3, 2}, {5, 4}, {3, 1}}) {
      double[] expected = new double[sizeAndIndex[0]];
      Map<String, Tensor> inputs =
          Map.of("x0", doubles(expected), "x1", Tensor.of(new long[] {sizeAndIndex[1]}, 1));
      expected[sizeAndIndex[1]] = 7;
      assertThat(gradients.compute(inputs, Map.of("y0", doubles(7))))
          .containsEntry("x0", doubles(expected));
    }
  }

  @Test
  void badNamesAndSeedsAreRefused() {
    Sketch s = squareTimesWeight();
    s.given(Tensor.of(new long[] {1}));
    Model model = s.finish(List.of(s.graph.wire("y")));
    Gradients gradients = Gradients.of(model, List.of("y0"), List.of("w"));
    Map<String, Runnable> mistakes =
        Map.of(
            "no value \"z\"", () -> Gradients.of(model, List.of("z"), List.of("w")),
            "\"x1\" is int64", () -> Gradients.of(model, List.of("y0"), List.of("x1")),
            "expected one for each of [y0]", () -> gradients.compute(s.inputs, Map.of()),
            "the seed is double[1], expected double[2]",
                () -> gradients.compute(s.inputs, Map.of("y0", doubles(1))));
    mistakes.forEach(
        (message, mistake) ->
            assertThatThrownBy(mistake::run)
                .isInstanceOf(InvalidDataException.class)
                .hasMessageContaining(message));
  }

  @Test
  void aGradientNodeMayCutTheGraphAndEvaluateElsewhere() {
    Sketch s = squareTimesWeight();
    List<Wire> outputs =
        new ArrayList<>(
            gradient(
                s,
                "y",
                List.of("w", "x0"),
                List.of("square"),
                s.graph.wire("w"),
                s.graph.wire("x0"),
                s.graph.wire("square")));
    outputs.addAll(
        gradient(
            s, "y", List.of("x0", "w"), List.of(), s.given(doubles(10, 20)), s.graph.wire("x0")));
    assertThat(Session.open(s.finish(outputs)).run(s.inputs).values())
        .containsExactly(doubles(1, 4), doubles(0, 0), doubles(20, 80), doubles(100, 400));
  }

  @Test
  void aGradientNodeIsChecked() {
    Sketch unknown = squareTimesWeight();
    Model lost =
        unknown.finish(gradient(unknown, "loss", List.of("w"), List.of(), unknown.graph.wire("w")));
    assertThatThrownBy(() -> Session.open(lost))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("no value \"loss\"");
    Sketch unfed = squareTimesWeight();
    Model lacking =
        unfed.finish(gradient(unfed, "y", List.of("w"), List.of("x0"), unfed.graph.wire("w")));
    assertThatThrownBy(() -> Session.open(lacking))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("an input for each");
  }

  @Test
  void anIntegerOutputIsRefusedRatherThanGivenZeros() {
    GraphBuilder builder = new GraphBuilder("net", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "3"));
    builder.output(x.apply("ArgMax"), ValueInfo.tensor("label", ElementType.INT64, "1"));
    assertThatThrownBy(() -> Gradients.of(builder.buildModel(), List.of("label"), List.of("x")))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("\"label\" is int64[1], expected a floating-point tensor");
  }

  @Test
  void aSourceMayComeFromAFlatNodeAfterAnotherSource() {
    GraphBuilder builder = new GraphBuilder("net", 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.DOUBLE, "1"));
    Wire floor = x.apply("Floor");
    builder.output(floor.mul(x), ValueInfo.undeclared("y"));
    assertThat(
            Gradients.of(builder.buildModel(), List.of("y"), List.of("x", floor.name()))
                .compute(Map.of("x", Nets.doubles(2.5)), Map.of("y", Nets.doubles(1))))
        .isEqualTo(Map.of("x", Nets.doubles(2), floor.name(), Nets.doubles(2.5)));
  }
}
