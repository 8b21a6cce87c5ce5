package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.floats;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT8;
import static ai.rondo.tensor.ElementType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The corners that onnxruntime lacks or gets wrong; the rest is compared with it elsewhere. */
class QuantizedOperatorsTest {
  private static Tensor of(ElementType type, long... values) {
    return SingleNode.longs(values).cast(type);
  }

  @Test
  void quantisingRoundsHalfToEvenAndClamps() {
    Tensor x = floats(1, 3, -1, -3, 1e9f, -1e9f, Float.NaN);
    assertThat(SingleNode.of("QuantizeLinear").run(x, floats(2), of(INT8, 1)))
        .isEqualTo(of(INT8, 1, 3, 1, -1, 127, -128, -128));
  }

  @Test
  void theLastBlockMayBeShort() {
    Tensor y =
        SingleNode.of("DequantizeLinear", "axis", 0, "block_size", 2)
            .run(
                of(UINT8, 1, 2, 3, 4, 250, 6).reshape(3, 2),
                floats(1, 10, 2, 3).reshape(2, 2),
                of(UINT8, 0, 1, 200, 0).reshape(2, 2));
    assertThat(y).isEqualTo(floats(1, 10, 3, 30, 100, 18).reshape(3, 2));
  }

  @Test
  void aDynamicRangeHoldsZeroAndShowsNaN() {
    SingleNode node = SingleNode.of("DynamicQuantizeLinear").withOutputs(3);
    assertThat(node.runAll(floats(0, 0)))
        .isEqualTo(List.of(of(UINT8, 0, 0), floats(1).reshape(), of(UINT8, 0).reshape()));
    assertThat(node.runAll(floats(-510, -2)).get(0)).isEqualTo(of(UINT8, 0, 254));
    assertThat(node.runAll(floats(1, Float.NaN)).get(1).toFloatArray()[0]).isNaN();
  }

  @Test
  void zeroPointsMayGoByRowAndByColumn() {
    Tensor a = of(INT8, -128, 127, 1, 2).reshape(2, 2);
    Tensor b = of(UINT8, 255, 0, 255, 1).reshape(2, 2);
    Tensor expected = of(INT32, -255 * 250, 255, 250, 0).reshape(2, 2);
    for (SingleNode node :
        List.of(SingleNode.of("MatMulInteger"), SingleNode.of("MatMulInteger").withWeights())) {
      assertThat(node.run(a, b, of(INT8, 127, 1), of(UINT8, 5, 1))).isEqualTo(expected);
    }
  }

  @Test
  void stacksBroadcastAndListsLoseTheirAxis() {
    SingleNode node = SingleNode.of("MatMulInteger");
    Tensor stack = of(UINT8, 1, 2, 3, 4, 5, 6, 7, 8).reshape(2, 2, 2);
    assertThat(node.run(of(UINT8, 1, 10), stack))
        .isEqualTo(of(INT32, 31, 42, 75, 86).reshape(2, 2));
    assertThat(node.run(stack, of(UINT8, 1, 10)))
        .isEqualTo(of(INT32, 21, 43, 65, 87).reshape(2, 2));
    assertThat(node.run(Tensor.zeros(UINT8, 1, 0), Tensor.zeros(INT8, 0, 2)))
        .isEqualTo(Tensor.zeros(INT32, 1, 2));
  }

  @Test
  void whatDoesNotFitIsNamed() {
    Tensor a = Tensor.zeros(UINT8, 2, 3);
    Tensor b = Tensor.zeros(UINT8, 3, 4);
    SingleNode.of("MatMulInteger").refuses("inner dimensions", a, a);
    SingleNode.of("MatMulInteger")
        .refuses(
            "b_zero_point is uint8[3], expected one element or 4", a, b, null, of(UINT8, 1, 2, 3));
    SingleNode.of("DequantizeLinear")
        .refuses("the scale is float[2], expected [3]", a, floats(1, 2));
    SingleNode.of("ConvInteger")
        .refuses("expected 2 channels", Tensor.zeros(UINT8, 1, 3, 5), Tensor.zeros(UINT8, 1, 2, 2));
  }
}
