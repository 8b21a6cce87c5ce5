package ai.rondo.internal.ops;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Products and windows where onnxruntime is no reference: types, empty tensors and bad input. */
class ProductEdgesTest {
  private static final Map<String, Attribute> NONE = Map.of();
  private static final Attribute TWO = Attribute.ints(2);

  private final Random random = new Random(11);

  @Test
  void doubleAndHalfFollowFloat() {
    checkTypes(
        "Conv", Map.of("pads", Attribute.ints(1, 2)), values(2, 3, 40), values(5, 3, 3), values(5));
    checkTypes("Conv", NONE, values(1, 3, 3), values(20, 3, 3));
    checkTypes(
        "Conv",
        Map.of("group", Attribute.of(3), "strides", TWO),
        values(1, 3, 40),
        values(6, 1, 3));
    checkTypes(
        "ConvTranspose", Map.of("strides", TWO), values(1, 3, 9), values(3, 2, 3), values(2));
    checkTypes("AveragePool", Map.of("kernel_shape", TWO), values(1, 2, 9));
    checkTypes("MaxPool", Map.of("kernel_shape", TWO), values(1, 2, 9));
    checkTypes("GlobalAveragePool", NONE, values(1, 2, 9));
    checkTypes(
        "Gemm", Map.of("alpha", Attribute.of(0.5f)), values(2, 3), values(3, 4), values(2, 1));
    checkTypes("Einsum", equation("ij,kj->i"), values(2, 3), values(4, 3));
  }

  @Test
  void threadsChangeNoBit() {
    checkThreads("MatMul", NONE, values(90, 300), values(300, 130));
    checkThreads("MatMul", NONE, values(3, 2, 900), values(3, 900, 500));
    checkThreads("Conv", NONE, values(1, 16, 40, 41), values(24, 16, 3, 3));
    checkThreads("Conv", NONE, values(70, 64, 4), values(96, 64, 3));
    checkThreads(
        "Conv", Map.of("group", Attribute.of(40)), values(1, 40, 50, 70), values(40, 1, 5, 5));
  }

  @Test
  void emptyDepthGivesTheBias() {
    Tensor bias = Tensor.of(new float[] {1, 2}, 2);
    assertThat(run("MatMul", NONE, values(2, 0), values(0, 3)))
        .isEqualTo(Tensor.zeros(FLOAT, 2, 3));
    assertThat(run("Gemm", NONE, values(2, 0), values(0, 2), bias).toFloatArray())
        .containsExactly(1, 2, 1, 2);
    assertThat(run("Einsum", equation("ij->i"), values(2, 0))).isEqualTo(Tensor.zeros(FLOAT, 2));
    assertThat(run("Conv", NONE, values(1, 0, 3), values(2, 0, 2), bias).toFloatArray())
        .containsExactly(1, 1, 2, 2);
    assertThat(
            run("ConvTranspose", Map.of("strides", TWO), values(1, 1, 0), values(1, 2, 3), bias)
                .toFloatArray())
        .containsExactly(1, 2);
    for (int channels = 1; channels <= 2; channels++) {
      assertThat(
              run(
                      "Conv",
                      Map.of("pads", Attribute.ints(1, 1)),
                      values(1, channels, 0),
                      values(2, channels, 2),
                      bias)
                  .toFloatArray())
          .containsExactly(1, 2);
    }
  }

  @Test
  void emptyBatchesGiveEmptyOutputs() {
    assertThat(run("MatMul", NONE, values(0, 2, 3), values(3, 4)).shape()).containsExactly(0, 2, 4);
    assertThat(run("Conv", NONE, values(0, 2, 5), values(3, 2, 2)).shape())
        .containsExactly(0, 3, 4);
    assertThat(
            run("ConvTranspose", Map.of("strides", TWO), values(0, 2, 5), values(2, 3, 2)).shape())
        .containsExactly(0, 3, 10);
    assertThat(run("MaxPool", Map.of("kernel_shape", TWO), values(0, 2, 5)).shape())
        .containsExactly(0, 2, 4);
    assertThat(run("GlobalMaxPool", NONE, values(0, 2, 5)).shape()).containsExactly(0, 2, 1);
  }

  @Test
  void maxPoolPropagatesNaN() {
    Tensor x = Tensor.of(new float[] {1, Float.NaN, 3, 2}, 1, 1, 4);
    assertThat(run("MaxPool", Map.of("kernel_shape", TWO), x))
        .isEqualTo(Tensor.of(new float[] {Float.NaN, Float.NaN, 3}, 1, 1, 3));
  }

  @Test
  void integerGemmIsExactBeyondDoubles() {
    long large = (1L << 55) + 1;
    Tensor a = Tensor.of(new long[] {large}, 1, 1);
    Tensor b = Tensor.of(new long[] {3}, 1, 1);
    assertThat(run("Gemm", Map.of("alpha", Attribute.of(2f)), a, b, b).toLongArray())
        .containsExactly(6 * large + 3);
  }

  @Test
  void implicitEinsumPutsCapitalsFirst() {
    assertThat(run("Einsum", equation("aB"), values(2, 3)).shape()).containsExactly(3, 2);
  }

  @Test
  void vastWindowsCostOnlyWhatTheyTouch() {
    int vast = 2_000_000_000;
    Tensor x = Tensor.of(new float[] {1, 5, 3}, 1, 1, 3);
    Map<String, Attribute> pool =
        Map.of("kernel_shape", Attribute.ints(vast), "auto_pad", Attribute.of("SAME_UPPER"));
    assertThat(run("AveragePool", pool, x).toFloatArray()).containsExactly(3, 3, 3);
    Map<String, Attribute> conv =
        Map.of("dilations", Attribute.ints(vast), "pads", Attribute.ints(vast, vast));
    assertThat(run("Conv", conv, x, x).toFloatArray()).containsExactly(5, 25, 15);
  }

  @Test
  void badProductsAreRefused() {
    refuses(() -> run("MatMul", NONE, values(2, 3), values(4, 5)), "found 3 and 4");
    refuses(() -> run("MatMul", NONE, values(), values(4)), "no scalar");
    refuses(() -> run("MatMul", NONE, values(2, 1, 1), values(3, 1, 1)), "do not broadcast");
    refuses(() -> run("Gemm", NONE, values(3), values(3, 5)), "two matrices");
    refuses(() -> run("Gemm", NONE, values(1, 3), values(3, 5), values(2, 5)), "C is float[2,5]");
    refuses(() -> run("Einsum", equation("ij,jk"), values(2, 3)), "each of the 1 inputs");
    refuses(() -> run("Einsum", equation("i.j"), values(2, 3)), "only letters");
    refuses(() -> run("Einsum", equation("ij->k"), values(2, 3)), "output's k");
    refuses(() -> run("Einsum", equation("ij->ii"), values(2, 3)), "output's i");
    refuses(() -> run("Einsum", equation("i"), values(2, 3)), "input 0 is float[2,3]");
    refuses(() -> run("Einsum", equation("ii"), values(1, 3)), "expected 1 on axis 1");
    refuses(() -> run("Einsum", equation("i,i"), values(2), values(3)), "expected 2 on axis 0");
  }

  @Test
  void badWindowsAreRefused() {
    Tensor x = values(1, 2, 5);
    Tensor w = values(4, 2, 3);
    refuses(() -> run("Conv", NONE, x, values(4, 3, 3)), "expected 3 channels");
    refuses(() -> run("Conv", NONE, x, values(4, 2)), "W has shape [4,2]");
    refuses(() -> run("Conv", NONE, x, values(4, 2, 0)), "W has shape [4,2,0]");
    refuses(() -> run("Conv", NONE, x, values(4, 2, 6)), "a window of 6");
    refuses(() -> run("Conv", NONE, values(2, 5), w), "X is float[2,5]");
    refuses(() -> run("Conv", NONE, x, w, values(3)), "B is float[3], expected [4]");
    refuses(() -> run("Conv", Map.of("group", Attribute.of(0)), x, w), "group is 0");
    refuses(() -> run("Conv", Map.of("group", Attribute.of(3)), x, w), "multiple of group 3");
    refuses(() -> run("Conv", Map.of("strides", Attribute.ints(0)), x, w), "strides is [0]");
    refuses(() -> run("Conv", Map.of("pads", TWO), x, w), "expected 2 values");
    refuses(() -> run("Conv", Map.of("kernel_shape", TWO), x, w), "expected W's [3]");
    refuses(() -> run("Conv", Map.of("auto_pad", Attribute.of("FULL")), x, w), "\"FULL\"");
    refuses(
        () -> run("Conv", Map.of("pads", Attribute.ints(2_000_000_000, 2_000_000_000)), x, w),
        "Java array");
    refuses(
        () -> run("ConvTranspose", Map.of("pads", Attribute.ints(4, 4)), x, values(2, 1, 3)),
        "at most 7");
    refuses(
        () -> run("MaxPool", Map.of("kernel_shape", Attribute.ints(2, 2)), x), "X is float[1,2,5]");
    refuses(() -> run("GlobalMaxPool", NONE, values(3)), "X is float[3]");
  }

  private static void refuses(ThrowingCallable call, String mention) {
    assertThatThrownBy(call).isInstanceOf(RondoException.class).hasMessageContaining(mention);
  }

  private static void checkTypes(
      String operator, Map<String, Attribute> attributes, Tensor... operands) {
    double[] expected = run(operator, attributes, operands).toDoubleArray();
    for (ElementType type : List.of(ElementType.DOUBLE, ElementType.FLOAT16)) {
      Tensor y =
          run(
              operator,
              attributes,
              Stream.of(operands).map(x -> x.cast(type)).toArray(Tensor[]::new));
      assertThat(y.type()).isEqualTo(type);
      assertThat(y.toDoubleArray())
          .as("%s in %s", operator, type)
          .containsExactly(expected, within(type == ElementType.DOUBLE ? 1e-5 : 1e-2));
    }
  }

  private static void checkThreads(
      String operator, Map<String, Attribute> attributes, Tensor... operands) {
    assertThat(run(4, operator, attributes, operands))
        .isEqualTo(run(1, operator, attributes, operands));
  }

  private static Tensor run(
      String operator, Map<String, Attribute> attributes, Tensor... operands) {
    return run(1, operator, attributes, operands);
  }

  /** Feeds the first operand and makes the others weights. */
  private static Tensor run(
      int threads, String operator, Map<String, Attribute> attributes, Tensor... operands) {
    return new SingleNode(operator, 22, attributes)
        .withWeights()
        .withThreads(threads)
        .run(operands);
  }

  private static Map<String, Attribute> equation(String text) {
    return Map.of("equation", Attribute.of(text));
  }

  private Tensor values(int... shape) {
    return Tensor.wrap(random.doubles(Shapes.size(shape), -1, 1).toArray(), shape).cast(FLOAT);
  }
}
