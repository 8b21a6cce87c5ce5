package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.floats;
import static ai.rondo.internal.ops.SingleNode.longs;
import static java.lang.Float.NEGATIVE_INFINITY;
import static java.lang.Float.NaN;
import static java.lang.Float.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Loops that work on bits, or skip elements, are right at the edges of their types. */
class QuickLoopsTest {
  private static final float[] EDGES = {
    0,
    -0f,
    1,
    -1,
    NaN,
    Float.intBitsToFloat(-1),
    POSITIVE_INFINITY,
    NEGATIVE_INFINITY,
    3e38f,
    -3e38f
  };

  @Test
  void comparisonsFollowTheLanguageWithEitherOperandAScalar() {
    Map<String, BiPredicate<Float, Float>> comparisons =
        Map.of(
            "Less", (a, b) -> a < b,
            "LessOrEqual", (a, b) -> a <= b,
            "Equal", (a, b) -> a <= b && a >= b,
            "GreaterOrEqual", (a, b) -> a >= b,
            "Greater", (a, b) -> a > b);
    comparisons.forEach(
        (name, expected) -> {
          for (ElementType type : List.of(ElementType.FLOAT, ElementType.DOUBLE)) {
            for (float one : EDGES) {
              Tensor all = floats(EDGES).cast(type);
              long[] right = SingleNode.of(name).run(all, floats(one).cast(type)).toLongArray();
              long[] left = SingleNode.of(name).run(floats(one).cast(type), all).toLongArray();
              for (int i = 0; i < EDGES.length; i++) {
                assertThat(right[i] == 1).as(name).isEqualTo(expected.test(EDGES[i], one));
                assertThat(left[i] == 1).as(name).isEqualTo(expected.test(one, EDGES[i]));
              }
            }
          }
        });
  }

  @Test
  void extremesOfIntegersSurviveAnOverflowingDifference() {
    Tensor a = longs(Long.MIN_VALUE, Long.MAX_VALUE, 3, 4);
    Tensor b = longs(1, -2, 3, 5);
    assertThat(SingleNode.of("Max").run(a, b)).isEqualTo(longs(1, Long.MAX_VALUE, 3, 5));
    assertThat(SingleNode.of("Min").run(a, b)).isEqualTo(longs(Long.MIN_VALUE, -2, 3, 4));
  }

  @Test
  void quantisingClampsEveryEdgeAndBoolsAreFalseOnlyForZeros() {
    Tensor zero = longs(-3).cast(ElementType.INT8);
    assertThat(SingleNode.of("QuantizeLinear").run(floats(EDGES), floats(1), zero).toLongArray())
        .containsExactly(-3, -3, -2, -4, -128, -128, 127, -128, 127, -128);
    assertThat(floats(EDGES).cast(ElementType.BOOL).toLongArray())
        .containsExactly(0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
  }

  @Test
  void topKIsAStableSort() {
    Random random = new Random(1);
    float[] x = new float[200];
    for (int i = 0; i < x.length; i++) {
      x[i] = i % 7 == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextInt(40) - 20;
    }
    Comparator<Integer> ascending = Comparator.comparingDouble(i -> x[i] + 0.0);
    for (int largest = 0; largest < 2; largest++) {
      for (int k : new int[] {1, 5, 40, 200}) {
        long[] expected =
            IntStream.range(0, x.length)
                .boxed()
                .sorted(largest == 1 ? ascending.reversed() : ascending)
                .limit(k)
                .mapToLong(i -> i)
                .toArray();
        SingleNode node = SingleNode.of("TopK", "largest", largest).withOutputs(2);
        assertThat(node.runAll(floats(x), longs(k)).get(1)).isEqualTo(longs(expected));
      }
    }
  }

  @Test
  void resizeReadsNoSampleOfWeightZeroAndIgnoresTheOtherAxes() {
    for (String mode : List.of("linear", "cubic")) {
      SingleNode node =
          SingleNode.of("Resize", "mode", mode, "coordinate_transformation_mode", "asymmetric");
      float[] y = node.run(floats(0.1f, NaN, POSITIVE_INFINITY), null, floats(2)).toFloatArray();
      assertThat(new float[] {y[0], y[4]}).containsExactly(0.1f, POSITIVE_INFINITY);
      float[] alone = node.run(floats(0.1f, 0.7f, -3), null, floats(2.4f)).toFloatArray();
      Tensor pairs = floats(0.1f, 0, 0.7f, 0, -3, 0).reshape(3, 2);
      float[] together = node.run(pairs, null, floats(2.4f, 1)).toFloatArray();
      for (int i = 0; i < alone.length; i++) {
        assertThat(together[2 * i]).isEqualTo(alone[i]);
      }
    }
  }

  @Test
  void aTinyCrossEntropyKeepsItsDigits() {
    SingleNode node = SingleNode.of("SoftmaxCrossEntropyLoss");
    assertThat(node.run(floats(20, 0).reshape(1, 2), longs(0)).toDoubleArray()[0])
        .isCloseTo(Math.exp(-20), withinPercentage(1e-3));
    node.refuses("label 0", Tensor.zeros(ElementType.FLOAT, 1, 0), longs(0));
  }
}
