package ai.rondo.internal.fuse;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.operator.FusedAttributes;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FusionsTest {
  private final Random random = new Random(1);
  private final GraphBuilder builder = new GraphBuilder("g", 11);
  private final Wire x = builder.input(ValueInfo.tensor("x", FLOAT, "2", "4", "5"));

  private Tensor positive(int... shape) {
    return Tensor.wrap(random.doubles(Shapes.size(shape), 0.5, 2).toArray(), shape).cast(FLOAT);
  }

  private Wire weights(int... shape) {
    return builder.constant("w", positive(shape));
  }

  private Wire scalar(float value) {
    return builder.constant("c", Tensor.of(new float[] {value}));
  }

  /**
   * Checks the operators left, and the result against a run that asks for every value and so fuses
   * nothing.
   */
  private void assertFusesTo(Wire y, String... operators) {
    builder.output(y, ValueInfo.undeclared(y.name()));
    Model model = builder.buildModel();
    assertThat(Fusions.apply(model).graph().nodes())
        .extracting(Node::opType)
        .containsExactly(operators);
    Session session = Session.open(model);
    Map<String, Tensor> inputs =
        Map.of("x", Tensor.wrap(random.doubles(40, -5, 5).toArray(), 2, 4, 5).cast(FLOAT));
    List<String> all = model.graph().nodes().stream().map(node -> node.output(0)).toList();
    Tensor unfused = session.run(inputs, RunOptions.defaults().withOutputs(all)).get(y.name());
    Tensor fused = session.run(inputs).get(y.name());
    assertThat(fused.shape()).isEqualTo(unfused.shape());
    assertThat(fused.toFloatArray()).containsExactly(unfused.toFloatArray(), within(2e-5f));
  }

  private Wire batchNorm(Wire value) {
    return value.apply("BatchNormalization", weights(6), weights(6), weights(6), weights(6));
  }

  @ParameterizedTest
  @CsvSource({"Conv, 1, 6, 4", "Conv, 2, 6, 2", "ConvTranspose, 1, 4, 6", "ConvTranspose, 2, 4, 3"})
  void batchNormalizationJoinsTheConvolution(String operator, int groups, int rows, int columns) {
    Wire convolved =
        x.apply(
            operator, Map.of("group", Attribute.of(groups)), weights(rows, columns, 2), weights(6));
    assertFusesTo(batchNorm(convolved), operator);
  }

  @Test
  void aValueThatIsReadElsewhereStays() {
    Wire convolved = x.apply("Conv", weights(6, 4, 1));
    assertFusesTo(batchNorm(convolved).add(convolved), "Conv", "BatchNormalization", "Add");
  }

  private Wire layer(String operator) {
    return switch (operator) {
      case "Conv" -> x.apply("Conv", weights(6, 4, 2), weights(6));
      case "ConvTranspose" ->
          x.apply(operator, Map.of("strides", Attribute.ints(3)), weights(4, 6, 2), weights(6));
      case "Gemm" -> x.apply("Flatten").apply("Gemm", weights(20, 6), weights(2, 1));
      default -> x.apply("MatMul", weights(5, 6)).add(weights(6));
    };
  }

  static List<Arguments> layersAndActivations() {
    List<Arguments> pairs = new ArrayList<>();
    for (String layer : List.of("Conv", "ConvTranspose", "Gemm", "MatMul")) {
      for (String activation : List.of("Relu", "LeakyRelu", "HardSigmoid", "Sigmoid", "Tanh")) {
        pairs.add(Arguments.of(layer, activation));
      }
    }
    return pairs;
  }

  @ParameterizedTest
  @MethodSource("layersAndActivations")
  void anActivationJoinsItsLayer(String layer, String activation) {
    String[] left = layer.equals("Gemm") ? new String[] {"Flatten", layer} : new String[] {layer};
    assertFusesTo(layer(layer).apply(activation), left);
  }

  @Test
  void aClipWithConstantLimitsJoinsItsLayer() {
    assertFusesTo(layer("MatMul").apply("Clip", scalar(-1), scalar(2)), "MatMul");
  }

  @Test
  void aClipWithAComputedLimitStays() {
    Wire least = x.apply("ReduceMin", Map.of("keepdims", Attribute.of(0)));
    assertFusesTo(layer("Conv").apply("Clip", least), "ReduceMin", "Conv", "Clip");
  }

  @Test
  void nothingJoinsAConvolutionAfterItsActivation() {
    Wire rectified = layer("Conv").apply("Relu");
    assertFusesTo(batchNorm(rectified), "Conv", "BatchNormalization");
  }

  @Test
  void nothingJoinsAProductAfterItsActivation() {
    Wire rectified = x.apply("MatMul", weights(5, 6)).apply("Relu");
    assertFusesTo(rectified.add(weights(6)), "MatMul", "Add");
  }

  @Test
  void aSecondActivationStays() {
    assertFusesTo(layer("Conv").apply("Relu").apply("Tanh"), "Conv", "Tanh");
  }

  @Test
  void constantsByChannelJoinTheConvolution() {
    Wire scaled = weights(1, 6, 1).mul(layer("Conv")).add(weights(6, 1)).add(scalar(2));
    assertFusesTo(scaled.apply("Relu"), "Conv");
  }

  @Test
  void aConstantAlongAnotherAxisStays() {
    assertFusesTo(x.apply("Conv", weights(5, 4, 1)).add(weights(5)), "Conv", "Add");
  }

  @Test
  void aConstantOfHigherRankStays() {
    assertFusesTo(layer("Conv").mul(weights(1, 1, 1, 1)), "Conv", "Mul");
  }

  @Test
  void aGatedHardSwishJoinsTheConvolution() {
    Wire convolved = layer("Conv");
    Wire gate = convolved.apply("HardSigmoid", Map.of("alpha", Attribute.of(1f / 6)));
    assertFusesTo(convolved.mul(gate), "Conv");
  }

  /** The sizes choose the direct method, the product of patches, and Winograd's tiles. */
  @ParameterizedTest
  @CsvSource({
    "1, 5, 41, 75, 2, 2",
    "3, 2, 9, 700, 1, 4",
    "3, 1, 20, 9, 3, 1",
    "9, 40, 2, 3, 2, 2",
    "24, 33, 13, 21, 2, 2",
    "24, 24, 5, 301, 2, 1",
    "24, 24, 12, 11, 1, 2",
    "24, 24, 12, 12, 3, 3"
  })
  void aPoolJoinsTheConvolutionAndChangesNoBit(
      int channels, int filters, int height, int width, int tall, int wide) {
    GraphBuilder images = new GraphBuilder("g", 11);
    Attribute size = Attribute.ints(tall, wide);
    Wire active =
        images
            .input(ValueInfo.tensor("x", FLOAT, "N", "C", "H", "W"))
            .apply(
                "Conv",
                Map.of("pads", Attribute.ints(1, 1, 1, 1)),
                images.constant("w", positive(filters, channels, 3, 3)))
            .apply("LeakyRelu");
    Wire y = active.apply("MaxPool", Map.of("kernel_shape", size, "strides", size)).apply("Tanh");
    images.output(y, ValueInfo.undeclared(y.name()));
    Model model = images.buildModel();
    assertThat(Fusions.apply(model).graph().nodes())
        .extracting(Node::opType)
        .containsExactly("Conv", "Tanh");
    int[] shape = {2, channels, height, width};
    double[] values = random.doubles(Shapes.size(shape), -0.05, 0.05).toArray();
    Map<String, Tensor> inputs = Map.of("x", Tensor.wrap(values, shape).cast(FLOAT));
    Session session = Session.open(model);
    RunOptions unfused = RunOptions.defaults().withOutputs(List.of(active.name(), y.name()));
    assertThat(session.run(inputs).get(y.name()))
        .isEqualTo(session.run(inputs, unfused).get(y.name()));
  }

  @Test
  void aPoolWhoseWindowsOverlapStays() {
    Wire pooled = layer("Conv").apply("MaxPool", Map.of("kernel_shape", Attribute.ints(2)));
    assertFusesTo(pooled, "Conv", "MaxPool");
  }

  @Test
  void aFileCannotAskForAFusedActivation() {
    Wire y = x.apply("MatMul", weights(5, 6));
    builder.output(y, ValueInfo.undeclared(y.name()));
    Model model = builder.buildModel();
    Node product =
        model
            .graph()
            .nodes()
            .get(0)
            .withAttribute(FusedAttributes.ACTIVATION, Attribute.of("Tanh"));
    assertThatThrownBy(
            () -> Session.open(model.withGraph(model.graph().withNodes(List.of(product)))))
        .isInstanceOf(RondoException.class)
        .hasMessageContaining(FusedAttributes.ACTIVATION);
  }

  private Wire swish(float ceiling) {
    return x.mul(x.add(scalar(3)).apply("Clip", scalar(0), scalar(ceiling))).div(scalar(6));
  }

  @Test
  void findsHardSwish() {
    assertFusesTo(swish(6), "HardSwish");
  }

  @Test
  void otherConstantsAreNotHardSwish() {
    assertFusesTo(swish(5), "Add", "Clip", "Mul", "Div");
  }

  private Wire standardized(long... axes) {
    Map<String, Attribute> over = Map.of("axes", Attribute.ints(axes));
    Wire centered = x.sub(x.apply("ReduceMean", over));
    return centered.div(
        centered
            .apply("Pow", scalar(2))
            .apply("ReduceMean", over)
            .add(scalar(0.01f))
            .apply("Sqrt"));
  }

  @Test
  void findsLayerNormalization() {
    assertFusesTo(weights(4, 5).mul(standardized(-2, -1)).add(weights(5)), "LayerNormalization");
  }

  @Test
  void aScaleAfterTheShiftStays() {
    assertFusesTo(standardized(-1).add(weights(5)).mul(weights(5)), "LayerNormalization", "Mul");
  }

  @Test
  void aMiddleAxisIsNotLayerNormalization() {
    assertFusesTo(standardized(-2), "ReduceMean", "Sub", "Pow", "ReduceMean", "Add", "Sqrt", "Div");
  }
}
