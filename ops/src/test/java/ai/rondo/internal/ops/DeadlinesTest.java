package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.floats;
import static ai.rondo.internal.ops.SingleNode.longs;
import static ai.rondo.internal.ops.SingleNode.scalar;
import static ai.rondo.tensor.ElementType.DOUBLE;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Slow loops check for cancellation as they go, also when all the work is in one line. */
class DeadlinesTest {
  private static final int BLOCKS = 4;
  private static final int N = BLOCKS * Pace.BLOCK;

  private static Tensor zeros(int... shape) {
    return Tensor.zeros(FLOAT, shape);
  }

  private static void checks(int times, SingleNode node, Tensor... operands) {
    assertThat(node.countChecks(operands)).as(node.operator()).isGreaterThanOrEqualTo(times);
  }

  private static void checks(SingleNode node, Tensor... operands) {
    checks(BLOCKS, node, operands);
  }

  @Test
  void selections() {
    checks(SingleNode.of("TopK").withOutputs(2), zeros(N), longs(1));
    checks(10 * BLOCKS, SingleNode.of("TopK").withOutputs(2), zeros(N), longs(N));
    checks(SingleNode.of("ArgMax"), zeros(2, N / 2));
    checks(SingleNode.of("CumSum"), zeros(2, N / 2), scalar(0));
    checks(SingleNode.of("Compress", "axis", 1), zeros(N, 1), Tensor.of(new boolean[] {true}, 1));
    checks(SingleNode.of("OneHot"), Tensor.zeros(INT64, N), scalar(1), floats(0, 1));
    boolean[] set = new boolean[N];
    Arrays.fill(set, true);
    checks(SingleNode.of("NonZero"), Tensor.of(set, 1, 1, 1, 1, N));
  }

  @Test
  void signals() {
    for (int length : new int[] {N, 31 * 31 * 31 * 5, N + 1}) {
      checks(2 * BLOCKS, SingleNode.of("DFT"), zeros(1, length, 2));
    }
    checks(SingleNode.of("GridSample"), zeros(1, 1, 2, 2), zeros(1, 1, N, 2));
    checks(SingleNode.of("STFT"), zeros(1, N, 1), scalar(8), zeros(16));
    checks(SingleNode.of("HannWindow"), scalar(N));
    for (String mode : new String[] {"nearest", "linear", "cubic"}) {
      checks(SingleNode.of("Resize", "mode", mode), zeros(2), null, null, longs(N));
    }
    checks(SingleNode.of("QuantizeLinear", "axis", 1), zeros(N / 2, 2), floats(1, 2));
  }

  @Test
  void pastStates() {
    Tensor x = zeros(1, 1024, 4);
    checks(
        SingleNode.of(
                "LinearAttention", "q_num_heads", 1, "kv_num_heads", 1, "update_rule", "linear")
            .withOutputs(2),
        x,
        x,
        x);
    checks(SingleNode.of("CausalConvWithState").withOutputs(2), zeros(1, 1, 64), zeros(1, 1, 64));
  }

  @Test
  void randomDraws() {
    for (String operator : new String[] {"RandomNormalLike", "RandomUniformLike", "Bernoulli"}) {
      checks(SingleNode.of(operator), zeros(N));
    }
    checks(SingleNode.of("Multinomial"), zeros(1, N));
    checks(SingleNode.of("Multinomial", "sample_size", N), zeros(1, 2));
    checks(SingleNode.of("Dropout"), zeros(N), null, Tensor.of(new boolean[] {true}));
  }

  @Test
  void losses() {
    checks(SingleNode.of("SoftmaxCrossEntropyLoss"), zeros(N / 8, 8), Tensor.zeros(INT64, N / 8));
    objective("binary_logits", zeros(N), zeros(N));
    objective("classes", zeros(N / 8, 8), Tensor.zeros(INT64, N / 8));
    objective("ctc", zeros(1, 512, 2), Tensor.zeros(INT64, 1, 128));
  }

  private static void objective(String kind, Tensor output, Tensor target) {
    Tensor one = scalar(1).cast(DOUBLE);
    SingleNode node = SingleNode.of("ai.rondo::Objective", "kind", kind).at(1).withOutputs(2);
    checks(node, output, target, one, scalar(0), scalar(0), one);
  }

  @Test
  void stringsCountByTheirLength() {
    String[] digits = new String[BLOCKS];
    Arrays.fill(digits, "0".repeat(Pace.BLOCK));
    Tensor text = SingleNode.strings(digits);
    checks(SingleNode.of("Equal"), text, text);
    checks(SingleNode.of("Cast", "to", FLOAT.onnxCode()), text);
    checks(SingleNode.of("Cast", "to", ElementType.STRING.onnxCode()), zeros(N / 16));
    Map<String, Attribute> table =
        Map.of("keys_tensor", Attribute.of(text), "values_tensor", Attribute.of(zeros(BLOCKS)));
    checks(new SingleNode("ai.onnx.ml::LabelEncoder", 4, table), text);
  }
}
