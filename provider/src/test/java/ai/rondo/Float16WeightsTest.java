package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The option must give just what a model whose weights were rounded beforehand gives. */
class Float16WeightsTest {
  private static final int H = 37;

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({"RNN, 1, true", "GRU, 3, true", "LSTM, 4, true", "LSTM, 4, false"})
  void recurrentWeightsAreRounded(String cell, int gates, boolean vector) {
    Node node =
        Node.of(cell, List.of("x", "w0", "w1"), List.of("y"))
            .withAttribute("hidden_size", Attribute.of(H));
    checkRounded(vector, node, floats(4, 3, 5), floats(1, gates * H, 5), floats(1, gates * H, H));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void wideMatricesAreRounded(boolean vector) {
    Node gemm = product("Gemm").withAttribute("transB", Attribute.of(1));
    checkRounded(vector, product("MatMul"), floats(7, 9), floats(2, 9, 65));
    checkRounded(vector, gemm, floats(1, 9), floats(64, 9));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void narrowOverflowingOrTinyMatricesAreLeftAlone(boolean vector) {
    SessionOptions plain = SessionOptions.defaults().withVectorKernels(vector);
    float[] huge = floats(9, 64).toFloatArray();
    huge[5] = 70_000;
    float[] tinyRow = floats(9, 64).toFloatArray();
    Arrays.fill(tinyRow, 64, 128, 1.1e-8f);
    float[] tinyColumn = floats(9, 64).toFloatArray();
    IntStream.range(0, 9).forEach(row -> tinyColumn[64 * row] *= 4e-8f);
    Tensor x = floats(2, 9);
    for (Tensor b :
        List.of(
            floats(9, 63),
            Tensor.wrap(huge, 9, 64),
            Tensor.wrap(tinyRow, 9, 64),
            Tensor.wrap(tinyColumn, 9, 64))) {
      assertThat(run(plain.withFloat16Weights(true), product("MatMul"), x, List.of(b)))
          .isEqualTo(run(plain, product("MatMul"), x, List.of(b)));
    }
  }

  private static void checkRounded(boolean vector, Node node, Tensor x, Tensor... weights) {
    SessionOptions plain = SessionOptions.defaults().withVectorKernels(vector);
    List<Tensor> rounded = new ArrayList<>();
    for (Tensor weight : weights) {
      rounded.add(weight.cast(ElementType.FLOAT16).cast(ElementType.FLOAT));
    }
    assertThat(run(plain.withFloat16Weights(true), node, x, List.of(weights)))
        .isEqualTo(run(plain, node, x, rounded))
        .isNotEqualTo(run(plain, node, x, List.of(weights)));
  }

  private static Node product(String operator) {
    return Node.of(operator, List.of("x", "w0"), List.of("y"));
  }

  private static Tensor run(SessionOptions options, Node node, Tensor x, List<Tensor> weights) {
    GraphBuilder builder = new GraphBuilder("weights", 17);
    builder.input(ValueInfo.undeclared("x"));
    for (int i = 0; i < weights.size(); i++) {
      builder.constant("w" + i, weights.get(i));
    }
    builder.output(builder.add(node).get(0), ValueInfo.undeclared("y"));
    return (Tensor) Session.open(builder.buildModel(), options).run(Map.of("x", x)).get("y");
  }

  private Tensor floats(int... shape) {
    int size = Shapes.size(shape);
    return Tensor.wrap(random.doubles(size, -1, 1).toArray(), shape).cast(ElementType.FLOAT);
  }
}
