package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.floats;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The edges of LinearAttention and CausalConvWithState, where onnxruntime is no reference. */
class StatefulEdgesTest {
  private static final SingleNode CONV = SingleNode.of("CausalConvWithState").withOutputs(2);

  private static SingleNode attention(String rule, int queryHeads, int heads) {
    return SingleNode.of(
            "LinearAttention",
            "update_rule",
            rule,
            "q_num_heads",
            queryHeads,
            "kv_num_heads",
            heads)
        .withOutputs(2);
  }

  private static Tensor zeros(int... shape) {
    return Tensor.zeros(FLOAT, shape);
  }

  private static Tensor noise(int... shape) {
    return Tensor.of(new Random(1).doubles(zeros(shape).size(), -0.1, 0.1).toArray(), shape)
        .cast(FLOAT);
  }

  @Test
  void noStepsKeepTheState() {
    Tensor none = zeros(1, 0, 2);
    Tensor past = floats(1, 2, 3, 4);
    assertThat(attention("linear", 1, 1).runAll(none, none, none, past.reshape(1, 1, 2, 2)))
        .containsExactly(none, past.reshape(1, 1, 2, 2));
    assertThat(CONV.runAll(zeros(1, 2, 0), zeros(2, 1, 3), null, past.reshape(1, 2, 2)))
        .containsExactly(zeros(1, 2, 0), past.reshape(1, 2, 2));
  }

  @Test
  void aStateThatDecaysInSilenceNeverTurnsSubnormal() {
    Tensor silence = zeros(1, 1000, 17);
    float[] decay = new float[1000];
    Arrays.fill(decay, -0.1f);
    List<Tensor> results =
        attention("gated", 1, 1)
            .runAll(silence, silence, silence, noise(1, 1, 17, 17), Tensor.of(decay, 1, 1000, 1));
    for (float element : results.get(1).toFloatArray()) {
      assertThat(Math.abs(element)).matches(x -> x == 0 || (x > Float.MIN_NORMAL && x < 1e-28));
    }
  }

  @Test
  void threadsChangeNoBit() {
    Tensor x = noise(3, 100, 128);
    SingleNode attention = attention("gated_delta", 2, 2);
    Tensor[] operands = {x, x, x, null, x, noise(3, 100, 2)};
    assertThat(attention.withThreads(3).runAll(operands)).isEqualTo(attention.runAll(operands));
    Tensor w = noise(100, 1, 70);
    assertThat(CONV.withThreads(3).runAll(x, w)).isEqualTo(CONV.runAll(x, w));
  }

  @Test
  void inputsThatDoNotFitAreNamed() {
    Tensor x = zeros(1, 3, 4);
    attention("delta", 2, 2).refuses("delta, which needs the input beta", x, x, x);
    attention("linear", 2, 2).refuses("does not take the input decay", x, x, x, null, x);
    attention("linear", 1, 2).refuses("expected a multiple of kv_num_heads", x, x, x);
    attention("linear", 3, 3).refuses("a multiple of q_num_heads, which is 3", x, x, x);
    attention("linear", 2, 2).refuses("key is float[1,3,2]", x, zeros(1, 3, 2), x);
    attention("linear", 2, 2).refuses("value is float[1,2,4]", x, x, zeros(1, 2, 4));
    attention("linear", 2, 2).refuses("expected [1,2,2,2]", x, x, x, x);
    attention("gated", 2, 2).refuses("a last axis of 2 or 4", x, x, x, null, zeros(1, 3, 3));
    CONV.refuses("expected [3,1,taps]", x, zeros(3, 2, 2));
    CONV.refuses("past_state is float[1,3,4], expected [1,3,1]", x, zeros(3, 1, 2), null, x);
  }
}
