package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT8;
import static ai.rondo.tensor.ElementType.UINT8;

import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The quantised operators against onnxruntime, over random attributes. */
class QuantizedAgreementTest extends QuantizedDraws {
  private static final Tolerance EXACT = new Tolerance(0, 0);
  private static final Tolerance ONE_LEVEL = new Tolerance(0, 1);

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
                  c.attributes(),
                  fed(bytes(UINT8, c.shapes().get(0))),
                  fedOrWeight(bytes(UINT8, c.shapes().get(1))),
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
          int filters = c.shapes().get(1)[0];
          output(
              graph.op(
                  "QLinearConv",
                  c.attributes(),
                  fed(bytes(UINT8, c.shapes().get(0))),
                  scale(),
                  weight(bytes(UINT8)),
                  weight(bytes(INT8, c.shapes().get(1))),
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
}
