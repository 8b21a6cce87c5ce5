package ai.rondo.conformance;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT8;
import static ai.rondo.tensor.ElementType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.NodeProfile;
import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/**
 * The quantised operators against onnxruntime, over random attributes. Signed weights keep to seven
 * bits, with which its sums can't saturate.
 */
class QuantizedAgreementTest {
  private static final Tolerance EXACT = new Tolerance(0, 0);
  private static final Tolerance ONE_LEVEL = new Tolerance(0, 1);

  private final Random random = new Random(5);
  private final Map<String, Tensor> inputs = new HashMap<>();
  private GraphBuilder graph;

  /**
   * A last bit can tip a value over to the next level, so all draws must agree within the looser
   * tolerance, and nine in ten within the tight one. Returns the operators that the last one ran.
   */
  private List<String> check(int draws, Tolerance tight, Tolerance loose, Runnable recipe) {
    int tipped = 0;
    for (int draw = 0; draw < draws; draw++) {
      graph = new GraphBuilder("draw" + draw, 17);
      inputs.clear();
      recipe.run();
      Model model = graph.buildModel();
      var actual = Engine.rondo().run(model, inputs);
      var expected = Agreement.REFERENCE.run(model, inputs);
      assertThat(loose.compare(actual, expected).values())
          .as("draw %d: %s", draw, model.graph().nodes())
          .allMatch(Comparison::matches);
      tipped +=
          tight.compare(actual, expected).values().stream().allMatch(Comparison::matches) ? 0 : 1;
    }
    assertThat(tipped).isLessThanOrEqualTo(draws / 10);
    return Session.open(graph.buildModel()).profile(inputs, 1).stream()
        .map(NodeProfile::operator)
        .toList();
  }

  private int size(int most) {
    return 1 + random.nextInt(most);
  }

  private Tensor reals(double low, double high, int... shape) {
    return Tensor.of(random.doubles(Shapes.size(shape), low, high).toArray(), shape).cast(FLOAT);
  }

  private Tensor integers(ElementType type, int low, int high, int... shape) {
    return Tensor.of(random.longs(Shapes.size(shape), low, high + 1).toArray(), shape).cast(type);
  }

  private Tensor bytes(ElementType type, int... shape) {
    return type == UINT8 ? integers(type, 0, 255, shape) : integers(type, -64, 63, shape);
  }

  private Wire fed(Tensor value) {
    String name = graph.freshName("x");
    inputs.put(name, value);
    return graph.input(ValueInfo.of(name, new ValueType.OfTensor(value.type(), null)));
  }

  private Wire weight(Tensor value) {
    return graph.constant("w", value);
  }

  private Wire fedOrWeight(Tensor value) {
    return random.nextInt(3) == 0 ? fed(value) : weight(value);
  }

  private Wire maybe(Tensor value) {
    return random.nextBoolean() ? weight(value) : graph.wire("");
  }

  private Wire scale(int... shape) {
    return weight(reals(0.01, 0.02, shape));
  }

  private ElementType byteType() {
    return random.nextBoolean() ? INT8 : UINT8;
  }

  private void output(Wire value, ElementType type) {
    graph.output(value, ValueInfo.of(graph.freshName("y"), new ValueType.OfTensor(type, null)));
  }

  @Test
  void dynamicQuantizeLstm() {
    check(
        60,
        new Tolerance(1e-5, 1e-5),
        new Tolerance(0, 2e-2),
        () -> {
          int steps = size(5);
          int batch = size(4);
          int features = size(9);
          int hidden = size(7);
          String direction = List.of("forward", "reverse", "bidirectional").get(random.nextInt(3));
          int d = direction.equals("bidirectional") ? 2 : 1;
          ElementType type = byteType();
          int[] channels = random.nextBoolean() ? new int[] {d} : new int[] {d, 4 * hidden};
          int zero = type == INT8 ? 0 : 120;
          List<Wire> operands =
              List.of(
                  fed(reals(-2, 3, steps, batch, features)),
                  fedOrWeight(bytes(type, d, features, 4 * hidden)),
                  fedOrWeight(bytes(type, d, hidden, 4 * hidden)),
                  maybe(reals(-1, 1, d, 8 * hidden)),
                  maybe(integers(INT32, 1, steps, batch)),
                  maybe(reals(-1, 1, d, batch, hidden)),
                  maybe(reals(-1, 1, d, batch, hidden)),
                  maybe(reals(-1, 1, d, 3 * hidden)),
                  weight(reals(0.002, 0.004, channels)),
                  weight(integers(type, zero, zero, channels)),
                  weight(reals(0.002, 0.004, channels)),
                  weight(integers(type, zero, zero, channels)));
          List<String> outputs = List.of(random.nextInt(3) == 0 ? "" : "Y", "Y_h", "Y_c");
          graph.add(
              Node.of(
                      "com.microsoft::DynamicQuantizeLSTM",
                      operands.stream().map(Wire::name).toList(),
                      outputs)
                  .withAttribute("hidden_size", Attribute.of(hidden))
                  .withAttribute("direction", Attribute.of(direction)));
          outputs.stream()
              .filter(name -> !name.isEmpty())
              .forEach(name -> output(graph.wire(name), FLOAT));
        });
  }

  /** A convolution's attributes, and the shapes of X and W. */
  private record Convolution(Map<String, Attribute> attributes, List<int[]> shapes) {}

  private Convolution convolution() {
    int rank = size(2);
    int groups = size(3);
    int[] x = {size(2), groups * size(3), 6 + size(12), 6 + size(9)};
    int[] w = {groups * size(5), x[1] / groups, size(3), size(3)};
    return new Convolution(
        Map.of(
            "group", Attribute.of(groups),
            "strides", Attribute.ints(random.longs(rank, 1, 3).toArray()),
            "dilations", Attribute.ints(random.longs(rank, 1, 3).toArray()),
            "pads", Attribute.ints(random.longs(2L * rank, 0, 3).toArray())),
        List.of(Arrays.copyOf(x, 2 + rank), Arrays.copyOf(w, 2 + rank)));
  }

  @Test
  void convolutions() {
    check(
        20,
        EXACT,
        EXACT,
        () -> {
          Convolution c = convolution();
          output(
              graph.op(
                  "ConvInteger",
                  c.attributes,
                  fed(bytes(UINT8, c.shapes.get(0))),
                  fedOrWeight(bytes(UINT8, c.shapes.get(1))),
                  maybe(bytes(UINT8)),
                  maybe(bytes(UINT8))),
              INT32);
        });
    check(
        20,
        EXACT,
        ONE_LEVEL,
        () -> {
          Convolution c = convolution();
          int filters = c.shapes.get(1)[0];
          output(
              graph.op(
                  "QLinearConv",
                  c.attributes,
                  fed(bytes(UINT8, c.shapes.get(0))),
                  scale(),
                  weight(bytes(UINT8)),
                  weight(bytes(INT8, c.shapes.get(1))),
                  scale(filters),
                  weight(Tensor.zeros(INT8, filters)),
                  weight(reals(0.05, 0.1)),
                  weight(bytes(UINT8)),
                  maybe(integers(INT32, -5000, 5000, filters))),
              UINT8);
        });
  }

  @Test
  void products() {
    check(
        20,
        Agreement.FLOAT,
        Agreement.FLOAT,
        () -> {
          int depth = size(300);
          int columns = size(40);
          int[] channels = random.nextBoolean() ? new int[0] : new int[] {columns};
          Wire b = fedOrWeight(bytes(UINT8, depth, columns));
          Wire[] terms = {
            scale(channels), maybe(bytes(UINT8, channels)), maybe(reals(-1, 1, columns))
          };
          output(
              graph.op(
                  "com.microsoft::MatMulIntegerToFloat",
                  fed(bytes(UINT8, size(3), size(5), depth)),
                  b,
                  scale(),
                  terms[0],
                  maybe(bytes(UINT8)),
                  terms[1],
                  terms[2]),
              FLOAT);
          output(
              graph.op(
                  "com.microsoft::DynamicQuantizeMatMul",
                  fed(reals(-1, 2, size(9), depth)),
                  b,
                  terms[0],
                  terms[1],
                  terms[2]),
              FLOAT);
        });
    check(
        30,
        Agreement.FLOAT,
        ONE_LEVEL,
        () -> {
          int rows = size(5);
          int depth = size(20);
          int columns = size(20);
          boolean transA = random.nextBoolean();
          boolean transB = random.nextBoolean();
          boolean quantizes = random.nextBoolean();
          int[][] addends = {{}, {columns}, {1, columns}, {rows, 1}, {rows, columns}};
          output(
              graph.op(
                  "com.microsoft::QGemm",
                  Map.of(
                      "transA",
                      Attribute.of(transA ? 1 : 0),
                      "transB",
                      Attribute.of(transB ? 1 : 0),
                      "alpha",
                      Attribute.of(0.5f)),
                  fed(transA ? bytes(UINT8, depth, rows) : bytes(UINT8, rows, depth)),
                  scale(),
                  weight(bytes(UINT8)),
                  fedOrWeight(transB ? bytes(INT8, columns, depth) : bytes(INT8, depth, columns)),
                  scale(columns),
                  weight(Tensor.zeros(INT8, columns)),
                  maybe(integers(INT32, -999, 999, addends[random.nextInt(addends.length)])),
                  quantizes ? scale() : graph.wire(""),
                  quantizes ? weight(bytes(UINT8)) : graph.wire("")),
              quantizes ? UINT8 : FLOAT);
        });
  }

  @Test
  void operatorsBetweenQuantisers() {
    Consumer<String> binary =
        name -> {
          ElementType type = byteType();
          output(
              graph.op(
                  "com.microsoft::" + name,
                  fed(bytes(type, 3, 5)),
                  scale(),
                  weight(bytes(type)),
                  fed(bytes(type, 5)),
                  scale(),
                  weight(bytes(type)),
                  scale(),
                  weight(bytes(type))),
              type);
        };
    Consumer<String> unary =
        name -> {
          ElementType type = byteType();
          output(
              graph.op(
                  "com.microsoft::" + name,
                  fed(bytes(type, 3, 5)),
                  scale(),
                  weight(bytes(type)),
                  scale(),
                  weight(bytes(type))),
              type);
        };
    for (String name : List.of("QLinearAdd", "QLinearMul")) {
      check(10, EXACT, ONE_LEVEL, () -> binary.accept(name));
    }
    for (String name : List.of("QLinearSigmoid", "QLinearLeakyRelu")) {
      check(10, EXACT, ONE_LEVEL, () -> unary.accept(name));
    }
    check(
        20,
        EXACT,
        ONE_LEVEL,
        () ->
            output(
                graph.op(
                    "com.microsoft::QLinearSoftmax",
                    Map.of(
                        "axis",
                        Attribute.of(size(3) - 2),
                        "opset",
                        Attribute.of(random.nextBoolean() ? 11 : 13)),
                    fed(bytes(UINT8, 2, 3, 4)),
                    scale(),
                    weight(bytes(UINT8)),
                    weight(reals(0.0039, 0.005)),
                    weight(Tensor.zeros(UINT8))),
                UINT8));
  }

  private Wire dequantized(Wire bytes, ElementType type, int axis, int... channels) {
    return bytes.apply(
        "DequantizeLinear",
        Map.of("axis", Attribute.of(axis)),
        scale(channels),
        weight(bytes(type, channels)));
  }

  @Test
  void pairsAroundProductsBecomeIntegerProducts() {
    Tolerance sums = new Tolerance(1e-4, 1e-4);
    List<String> ran =
        check(
            20,
            sums,
            sums,
            () -> {
              ElementType type = byteType();
              int depth = size(20);
              int columns = 1 + size(20);
              int[] channels = random.nextBoolean() ? new int[0] : new int[] {columns};
              Wire a = dequantized(fed(bytes(type, 4, depth)), type, 1);
              output(
                  a.matMul(dequantized(weight(bytes(type, depth, columns)), type, 1, channels)),
                  FLOAT);
              Wire transposed = dequantized(weight(bytes(type, columns, depth)), type, 0, channels);
              output(a.matMul(transposed.transpose(1, 0)), FLOAT);
              output(
                  a.apply(
                      "Gemm",
                      Map.of(
                          "transB",
                          Attribute.of(1),
                          "alpha",
                          Attribute.of(2f),
                          "beta",
                          Attribute.of(3f)),
                      transposed,
                      maybe(reals(-1, 1, columns))),
                  FLOAT);

              Convolution c = convolution();
              int filters = c.shapes.get(1)[0];
              output(
                  graph.op(
                      "Conv",
                      c.attributes,
                      dequantized(fed(bytes(type, c.shapes.get(0))), type, 1),
                      dequantized(weight(bytes(type, c.shapes.get(1))), type, 0, filters),
                      maybe(reals(-1, 1, filters))),
                  FLOAT);

              int axis = random.nextInt(2);
              Wire table = dequantized(weight(bytes(type, columns, columns)), type, axis, channels);
              output(
                  table.apply("Gather", fed(integers(INT32, -columns, columns - 1, 2, 3))), FLOAT);
            });
    assertThat(ran)
        .contains("ConvInteger", "com.microsoft::MatMulIntegerToFloat")
        .doesNotContain("MatMul", "Gemm", "Conv");
  }

  @Test
  void scalesAlongTheDepthKeepAProductInFloats() {
    List<String> ran =
        check(
            1,
            Agreement.FLOAT,
            Agreement.FLOAT,
            () ->
                output(
                    dequantized(fed(bytes(INT8, 2, 3)), INT8, 1)
                        .matMul(dequantized(weight(bytes(INT8, 3, 3)), INT8, 0, 3)),
                    FLOAT));
    assertThat(ran).contains("MatMul");
  }

  @Test
  void aDynamicQuantisersFiveNodesBecomeOne() {
    List<String> ran =
        check(
            5,
            Agreement.FLOAT,
            Agreement.FLOAT,
            () -> {
              List<Wire> x =
                  graph.op("DynamicQuantizeLinear", Map.of(), 3, List.of(fed(reals(-1, 1, 3, 7))));
              Wire sums =
                  x.get(0)
                      .apply(
                          "MatMulInteger",
                          weight(bytes(UINT8, 7, 5)),
                          x.get(2),
                          weight(bytes(UINT8, 5)));
              Wire scaled =
                  sums.apply("Cast", Map.of("to", Attribute.of(FLOAT.onnxCode())))
                      .mul(x.get(1).mul(scale(5)));
              output(weight(reals(-1, 1, 5)).add(scaled), FLOAT);
            });
    assertThat(ran)
        .contains("com.microsoft::DynamicQuantizeMatMul")
        .doesNotContain("Cast", "Add", "DynamicQuantizeLinear");
  }
}
