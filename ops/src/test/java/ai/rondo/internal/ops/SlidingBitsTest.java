package ai.rondo.internal.ops;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The size of the input decides how a result is computed, but must not change a bit of it. */
class SlidingBitsTest {
  private final Random random = new Random(1);

  private Tensor values(int... shape) {
    float[] values = new float[Shapes.size(shape)];
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextFloat() - 0.5f;
    }
    return Tensor.wrap(values, shape);
  }

  private static Tensor part(Tensor whole, int axis, int from, int to) {
    return SingleNode.of("Slice")
        .run(whole, SingleNode.longs(from), SingleNode.longs(to), SingleNode.longs(axis));
  }

  /** A few positions go through the matrix product, and many through the window kernels. */
  @ParameterizedTest
  @CsvSource({"1, 40, 1, 1", "1, 40, 2, 3", "1, 3, 3, 2", "2, 34, 1, 40", "24, 24, 2, 1"})
  void aConvolutionGivesAChunkTheBitsOfTheWhole(int groups, int filters, int stride, int dilation) {
    SingleNode conv =
        SingleNode.of(
                "Conv",
                "group",
                groups,
                "strides",
                Attribute.ints(stride),
                "dilations",
                Attribute.ints(dilation))
            .withWeights();
    Tensor x = values(2, 24, 1300);
    Tensor w = values(filters, 24 / groups, 3);
    Tensor bias = values(filters);
    Tensor whole = conv.run(x, w, bias);
    assertThat(conv.withThreads(3).run(x, w, bias)).isEqualTo(whole);
    for (int positions : new int[] {1, 2, 21}) {
      int end = (5 + positions - 1) * stride + 2 * dilation + 1;
      Tensor chunk = conv.run(part(part(x, 0, 1, 2), 2, 5 * stride, end), w, bias);
      assertThat(chunk).isEqualTo(part(part(whole, 0, 1, 2), 2, 5, 5 + positions));
    }
  }

  @Test
  void aWideConvolutionHasTheSameBitsInABatchAndOnThreads() {
    SingleNode conv = SingleNode.of("Conv", "pads", Attribute.ints(1, 1, 1, 1)).withWeights();
    Tensor x = values(2, 32, 15, 21);
    Tensor w = values(40, 32, 3, 3);
    Tensor whole = conv.run(x, w);
    assertThat(conv.withThreads(3).run(x, w)).isEqualTo(whole);
    assertThat(conv.run(part(x, 0, 1, 2), w)).isEqualTo(part(whole, 0, 1, 2));
  }

  @Test
  void aWideCausalConvolutionGivesAChunkTheBitsOfTheWhole() {
    SingleNode conv = SingleNode.of("Conv", "pads", Attribute.ints(0, 1, 0, 1)).withWeights();
    Tensor x = values(1, 32, 12, 40);
    Tensor w = values(32, 32, 3, 3);
    assertThat(conv.run(part(x, 2, 3, 10), w)).isEqualTo(part(conv.run(x, w), 2, 3, 8));
  }

  /** The strides give one phase, a few, and too many to compute one by one. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 20})
  void aTransposedConvolutionGivesAChunkTheBitsOfTheWhole(int stride) {
    SingleNode conv = SingleNode.of("ConvTranspose", "strides", Attribute.ints(stride));
    Tensor x = values(1, 9, 70);
    Tensor w = values(9, 18, 3 * stride);
    Tensor whole = conv.run(x, w);
    // Only the third stretch of a three-frame chunk has all of its frames.
    Tensor chunk = conv.run(part(x, 2, 5, 8), w);
    assertThat(part(chunk, 2, 2 * stride, 3 * stride))
        .isEqualTo(part(whole, 2, 7 * stride, 8 * stride));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ReduceMean", "ReduceL2", "ReduceMax"})
  void aReductionOverChannelsGivesAFrameTheBitsOfTheWhole(String operator) {
    for (int channels : new int[] {3, 70, 1100}) {
      SingleNode reduce = SingleNode.of(operator);
      Tensor x = values(2, channels, 35);
      Tensor whole = reduce.run(x, SingleNode.longs(1));
      assertThat(reduce.run(part(x, 2, 4, 5), SingleNode.longs(1))).isEqualTo(part(whole, 2, 4, 5));
    }
  }

  @Test
  void aNanReachesOnlyTheWindowsThatHoldIt() {
    float[] values = new float[12 * 40];
    values[5 * 40 + 39] = Float.NaN;
    Tensor x = Tensor.wrap(values, 1, 1, 12, 40);
    Attribute pads = Attribute.ints(1, 1, 1, 1);
    Attribute kernel = Attribute.ints(3, 3);
    float[] expected = new float[values.length];
    for (int line = 4; line <= 6; line++) {
      Arrays.fill(expected, line * 40 + 38, line * 40 + 40, Float.NaN);
    }
    for (String pool : new String[] {"MaxPool", "AveragePool"}) {
      Tensor y = SingleNode.of(pool, "pads", pads, "kernel_shape", kernel).run(x);
      assertThat(y.toFloatArray()).as(pool).isEqualTo(expected);
    }
    for (int channels : new int[] {1, 24}) {
      Tensor wide =
          Tensor.wrap(Arrays.copyOf(values, channels * values.length), 1, channels, 12, 40);
      Tensor y =
          SingleNode.of("Conv", "pads", pads)
              .withWeights()
              .run(wide, values(channels, channels, 3, 3));
      assertThat(part(y, 1, 0, 1).toFloatArray()).isEqualTo(expected);
    }
  }
}
