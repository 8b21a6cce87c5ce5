package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT16;
import static ai.rondo.tensor.ElementType.INT8;
import static ai.rondo.tensor.ElementType.UINT16;
import static ai.rondo.tensor.ElementType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OrtSession;
import ai.rondo.NodeProfile;
import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rarer operators of the domain {@code com.microsoft}, against onnxruntime. */
class ContribAgreementTest extends QuantizedDraws {
  private static final String MS = "com.microsoft::";
  private static final Tolerance EXACT = new Tolerance(0, 0);
  private static final Tolerance ONE_LEVEL = new Tolerance(0, 1);

  private Attribute flag() {
    return Attribute.of(random.nextInt(2));
  }

  /** Returns a tensor of bytes with its scale and zero point. */
  private List<Wire> quantized(Wire bytes, ElementType type) {
    return List.of(bytes, scale(), weight(bytes(type)));
  }

  /** Emits a node of these operands, followed by its result's scale and zero point. */
  private void requantized(
      String operator, Map<String, Attribute> attributes, ElementType type, List<Wire> operands) {
    List<Wire> all = new ArrayList<>(operands);
    all.addAll(List.of(scale(), weight(bytes(type))));
    // Integers are compared exactly, so the levels come out as floats.
    Wire levels = graph.op(MS + operator, attributes, 1, all).get(0);
    output(levels.apply("Cast", Map.of("to", Attribute.of(FLOAT.onnxCode()))), FLOAT);
  }

  private Map<String, Attribute> window(int rank) {
    return new HashMap<>(
        Map.of(
            "kernel_shape", Attribute.ints(random.longs(rank, 2, 5).toArray()),
            "strides", Attribute.ints(random.longs(rank, 1, 3).toArray()),
            "pads", Attribute.ints(random.longs(2L * rank, 0, 2).toArray()),
            "ceil_mode", flag()));
  }

  private Wire image(ElementType type, int rank) {
    return fed(bytes(type, random.ints(2 + rank, 4, 7).toArray()));
  }

  @Test
  void averagePools() {
    check(
        60,
        EXACT,
        ONE_LEVEL,
        () -> {
          ElementType type = byteType();
          int rank = size(3);
          Map<String, Attribute> attributes = window(rank);
          attributes.put("channels_last", flag());
          attributes.put("count_include_pad", flag());
          requantized("QLinearAveragePool", attributes, type, quantized(image(type, rank), type));
        });
    check(
        20,
        EXACT,
        ONE_LEVEL,
        () -> {
          ElementType type = byteType();
          List<Wire> x = quantized(image(type, size(2)), type);
          requantized("QLinearGlobalAveragePool", Map.of("channels_last", flag()), type, x);
        });
  }

  @Test
  void windowsWithChannelsLast() {
    check(
        20,
        EXACT,
        EXACT,
        () -> {
          ElementType type = byteType();
          int rank = size(2);
          output(image(type, rank).apply(MS + "NhwcMaxPool", window(rank)), type);
        });
    check(
        20,
        EXACT,
        ONE_LEVEL,
        () -> {
          Map<String, Attribute> attributes = Map.of("channels_last", flag());
          List<Wire> operands = new ArrayList<>(quantized(fed(bytes(UINT8, 2, 4, 5, 4)), UINT8));
          operands.add(fedOrWeight(bytes(INT8, 3, 4, 2, size(3))));
          operands.addAll(List.of(scale(3), weight(Tensor.zeros(INT8, 3))));
          requantized("QLinearConv", attributes, UINT8, operands);
        });
  }

  @Test
  void where() {
    check(
        20,
        EXACT,
        ONE_LEVEL,
        () -> {
          ElementType type = byteType();
          List<Wire> operands = new ArrayList<>(List.of(fed(integers(BOOL, 0, 1, 3, 1))));
          operands.addAll(quantized(fed(bytes(type, 2, 3, 4)), type));
          operands.addAll(quantized(fedOrWeight(bytes(type, 4)), type));
          requantized("QLinearWhere", Map.of(), type, operands);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {11, 17})
  void quantizesToSixteenBitsAndAlongAnAxisAtAnyOpset(int opset) {
    for (ElementType type : List.of(INT8, UINT8, INT16, UINT16)) {
      for (int[] shape : new int[][] {{}, {3}}) {
        Tensor[] levels = {reals(0.001, 0.002, shape), integers(type, 0, 100, shape)};
        Agreement.node(MS + "QuantizeLinear", opset)
            .input(reals(-80, 80, 2, 3, 9))
            .constant(levels)
            .assertAgrees(EXACT);
        Agreement.node(MS + "DequantizeLinear", opset)
            .input(integers(type, 0, 127, 2, 4, 3))
            .constant(levels)
            .attribute("axis", Attribute.of(-1))
            .assertAgrees(EXACT);
      }
    }
  }

  @Test
  void itsOwnDequantizeLinearKeepsWeightsInBytes() {
    Runnable product =
        () -> {
          Wire a = fed(bytes(UINT8, 3, 8)).apply(MS + "DequantizeLinear", scale());
          Wire b = weight(bytes(INT8, 8, 5)).apply(MS + "DequantizeLinear", scale(5));
          output(a.matMul(b), FLOAT);
        };
    assertThat(check(1, Agreement.FLOAT, Agreement.FLOAT, product))
        .containsExactly(MS + "MatMulIntegerToFloat", "Identity");
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 20})
  void floatFusions(int opset) {
    Agreement.node(MS + "FastGelu", opset).input(reals(-5, 5, 2, 3, 8)).assertAgrees();
    Agreement.node(MS + "FastGelu", opset)
        .input(reals(-5, 5, 2, 3, 8))
        .constant(reals(-1, 1, 8))
        .assertAgrees();
    Agreement.node(MS + "SkipSimplifiedLayerNormalization", opset)
        .input(reals(-1, 1, 2, 3, 8), reals(-1, 1, 2, 3, 8))
        .constant(reals(-1, 1, 8), reals(-1, 1, 8))
        .assertAgrees();
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 17})
  void fusedMatMulLeavesAVectorUntransposed(int opset) {
    List<int[]> shapes = List.of(new int[] {3}, new int[] {3, 3}, new int[] {2, 3, 3});
    for (int[] a : shapes) {
      for (int[] b : shapes) {
        // onnxruntime misreads a transposed matrix in front of a vector.
        boolean transposes = a.length == 1 || b.length > 1;
        Agreement.node(MS + "FusedMatMul", opset)
            .input(reals(-1, 1, a), reals(-1, 1, b))
            .attribute("transA", Attribute.of(transposes ? 1 : 0))
            .attribute("transB", Attribute.of(1))
            .assertAgrees();
      }
    }
  }

  @Test
  void theOldNameOfFusedMatMul() {
    Agreement.node(MS + "TransposeMatMul", 12)
        .input(reals(-1, 1, 2, 4, 3), reals(-1, 1, 4, 5))
        .attribute("transA", Attribute.of(1))
        .assertAgrees();
  }

  /** The cell is spelled as PyTorch's default exporter does, with three axes throughout. */
  @Test
  void anUnrolledCellIsRaisedAfterOnnxruntimeOptimisedIt(@TempDir Path folder) {
    graph = new GraphBuilder("unrolled", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "4", "2", "3"));
    Wire sums = x.matMul(weight(reals(-1, 1, 3, 5))).add(weight(reals(-1, 1, 5)));
    Wire recurrent = weight(reals(-1, 1, 5, 5));
    Wire bias = weight(reals(-1, 1, 5));
    Wire h = weight(Tensor.zeros(FLOAT, 1, 2, 5));
    for (Wire step : graph.op("Split", Map.of(), 4, List.of(sums))) {
      h = h.matMul(recurrent).add(bias).add(step).tanh();
    }
    output(h, FLOAT);
    Model model = graph.buildModel();
    Path file = folder.resolve("basic.onnx");
    Map<String, Tensor> inputs = Map.of("x", reals(-1, 1, 4, 2, 3));
    Engine.onnxruntime()
        .withSetup(
            options -> {
              options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.BASIC_OPT);
              options.setOptimizedModelFilePath(file.toString());
            })
        .run(model, inputs);

    Model optimised = ModelFiles.read(file);
    assertThat(optimised.graph().nodes()).map(Node::opType).contains("Gemm", "Reshape");
    assertThat(Session.open(optimised).profile(inputs, 1))
        .map(NodeProfile::operator)
        .containsOnlyOnce("RNN")
        .doesNotContain("Tanh");
    Agreement.assertAgrees(optimised, model, inputs, Agreement.FLOAT);
  }

  @Test
  void aLayoutForOneProcessorIsRefusedWithTheWayOut() {
    graph = new GraphBuilder("blocked", 17);
    output(fed(reals(0, 1, 1, 8, 2, 2)).apply("com.microsoft.nchwc::ReorderInput"), FLOAT);
    assertThatThrownBy(() -> Session.open(graph.buildModel()))
        .hasMessageContainingAll("com.microsoft.nchwc", "ORT_ENABLE_EXTENDED");
  }

  @Test
  void aTransposedOperandOfUnknownRankStreams() {
    graph = new GraphBuilder("streamed", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "T", "1", "3"));
    List<Wire> weights = List.of(x, weight(reals(-1, 1, 1, 4, 3)), weight(reals(-1, 1, 1, 4, 4)));
    Wire h = graph.op("RNN", Map.of("hidden_size", Attribute.of(4)), 1, weights).get(0);
    Wire y =
        h.squeeze(1)
            .transpose(1, 2, 0)
            .apply(MS + "FusedMatMul", Map.of("transA", Attribute.of(1)), weight(reals(-1, 1, 4)));
    graph.output(y, ValueInfo.undeclared("y"));
    Session session = Session.open(graph.buildModel());
    float[] frames = reals(-1, 1, 6).toFloatArray();
    float[] whole = session.run(Map.of("x", Tensor.of(frames, 2, 1, 3))).get("y").toFloatArray();
    SessionStream stream = session.stream();
    for (int t = 0; t < 2; t++) {
      Tensor frame = Tensor.of(Arrays.copyOfRange(frames, 3 * t, 3 * t + 3), 1, 1, 3);
      assertThat(stream.step(Map.of("x", frame)).get("y").toFloatArray())
          .containsExactly(new float[] {whole[t]}, within(1e-6f));
    }
  }

  @Test
  void theDomainNeedsNoImport() {
    graph = new GraphBuilder("unimported", 17);
    GraphBuilder branch = graph.subgraph("branch");
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "5"));
    branch.output(
        branch.op(MS + "FastGelu", branch.op(MS + "QuickGelu", branch.wire(x.name()))),
        ValueInfo.tensor("inner", FLOAT, "5"));
    Attribute body = Attribute.of(branch.build());
    Wire condition = graph.input(ValueInfo.tensor("c", BOOL));
    output(condition.apply("If", Map.of("then_branch", body, "else_branch", body)), FLOAT);
    Model built = graph.buildModel();
    Model model =
        new Model(
            built.irVersion(),
            Map.of("", 17),
            built.graph(),
            List.of(),
            built.metadata(),
            built.extras());
    Agreement.assertAgrees(model, Map.of("x", reals(-2, 2, 5), "c", integers(BOOL, 1, 1)));
  }
}
