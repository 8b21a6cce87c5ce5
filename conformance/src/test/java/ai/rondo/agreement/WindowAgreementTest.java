package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.FLOAT;

import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Convolutions and pools with random windows, at every version, against onnxruntime. */
class WindowAgreementTest {
  private static final int CASES = 60;
  private static final Tolerance LONG_SUMS = new Tolerance(1e-4, 2e-4);

  private final Random random = new Random(7);

  @ParameterizedTest
  @ValueSource(ints = {7, 11, 22})
  void conv(int opset) {
    random.setSeed(opset);
    for (int i = 0; i < CASES; i++) {
      convolve("Conv", opset, new Sliding(true, true));
    }
  }

  @Test
  void aLongFilterIsAppliedInStretches() {
    Agreement.node("Conv", 22)
        .input(Agreement.random(FLOAT, 1, 2, 1, 1700), Agreement.random(FLOAT, 2, 1, 1, 1100))
        .assertAgrees(new Tolerance(1e-4, 2e-4));
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 11, 22})
  void convTranspose(int opset) {
    random.setSeed(opset);
    for (int i = 0; i < CASES; i++) {
      convolve("ConvTranspose", opset, new Sliding(true, false));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 8, 10, 11, 12, 22})
  void maxPool(int opset) {
    random.setSeed(opset);
    ElementType[] types = {FLOAT, ElementType.DOUBLE, ElementType.INT8, ElementType.UINT8};
    for (int i = 0; i < CASES / 2; i++) {
      Agreement node =
          pool(
              "MaxPool",
              opset,
              opset >= 10,
              types[random.nextInt(opset >= 12 ? 4 : opset >= 8 ? 2 : 1)]);
      if (opset >= 8 && random.nextBoolean()) {
        node.outputs(2).attribute("storage_order", Attribute.of(random.nextInt(2)));
      }
      node.assertAgrees();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 10, 11, 19, 22})
  void averagePool(int opset) {
    random.setSeed(opset);
    for (int i = 0; i < CASES / 2; i++) {
      pool("AveragePool", opset, opset >= 19, FLOAT)
          .attribute("count_include_pad", Attribute.of(random.nextInt(2)))
          .assertAgrees();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"GlobalAveragePool", "GlobalMaxPool"})
  void globalPools(String operator) {
    for (int[] shape : new int[][] {{2, 3, 5}, {1, 2, 7, 19}, {2, 1, 3, 4, 5}}) {
      Agreement.node(operator, 7).input(values(shape)).assertAgrees();
      Agreement.node(operator, 22).input(values(shape)).assertAgrees();
    }
  }

  @Test
  void convolutionsOfManyBlocksAndThreads() {
    int[][] weights = {{40, 24, 3, 3}, {70, 24, 1, 1}, {24, 1, 5, 5}, {12, 12, 2, 1}};
    for (int[] w : weights) {
      for (int[] x : new int[][] {{2, 24, 41, 70}, {150, 24, 3, 3}}) {
        Agreement.node("Conv", 22)
            .input(values(x))
            .constant(values(w), values(w[0]))
            .attribute("group", Attribute.of(24 / w[1]))
            .attribute("pads", Attribute.ints(w[2] / 2, w[3] / 2, w[2] / 2, w[3] / 2))
            .assertAgrees(LONG_SUMS);
      }
    }
  }

  /** These go by Winograd's tiles, of which an odd size leaves the last ones half used. */
  @ParameterizedTest
  @CsvSource({"1, 9, 13, 1", "2, 8, 16, 0", "1, 2, 203, 1", "1, 61, 3, 2"})
  void threeByThreeOnManyChannels(int batch, int height, int width, int before) {
    for (String operator : List.of("Conv", "ConvTranspose")) {
      boolean forward = operator.equals("Conv");
      Agreement.node(operator, 22)
          .input(values(batch, 25, height, width))
          .constant(forward ? values(37, 25, 3, 3) : values(25, 37, 3, 3), values(37))
          .attribute("pads", Attribute.ints(before, before, 1, 1))
          .assertAgrees(LONG_SUMS);
    }
  }

  @Test
  void convTransposeWithManyPhases() {
    for (int frames : new int[] {1, 50}) {
      Agreement.node("ConvTranspose", 22)
          .input(values(2, 6, 2, frames))
          .constant(values(6, 2, 2, 41), values(2))
          .attribute("strides", Attribute.ints(1, 20))
          .attribute("pads", Attribute.ints(0, 3, 1, 4))
          .assertAgrees(LONG_SUMS);
    }
  }

  @Test
  void convTransposeTakesItsPaddingFromTheOutputShape() {
    for (int size = 10; size <= 14; size++) {
      for (String mode : List.of("NOTSET", "SAME_UPPER", "SAME_LOWER")) {
        Agreement.node("ConvTranspose", 11)
            .input(values(1, 2, 5))
            .constant(values(2, 3, 5))
            .attribute("strides", Attribute.ints(2))
            .attribute("auto_pad", Attribute.of(mode))
            .attribute("output_shape", Attribute.ints(size))
            .assertAgrees();
      }
    }
  }

  private void convolve(String operator, int opset, Sliding window) {
    int groups = choose(1, 1, 2, 5);
    int channels = choose(1, 1, 3, 8);
    int filters = choose(1, 2, 7, 33);
    boolean forward = operator.equals("Conv");
    Tensor w =
        values(
            shape(
                groups * (forward ? filters : channels),
                forward ? channels : filters,
                window.kernel));
    Agreement node =
        Agreement.node(operator, opset)
            .input(values(shape(choose(1, 3), groups * channels, window.input)));
    node = random.nextBoolean() ? node.constant(w) : node.input(w);
    if (random.nextBoolean()) {
      node.input(values(groups * filters));
    }
    if (!forward && !window.same) {
      node.attribute(
          "output_padding",
          Attribute.ints(Arrays.stream(window.strides).map(random::nextLong).toArray()));
    }
    window.applyTo(node).attribute("group", Attribute.of(groups)).assertAgrees(LONG_SUMS);
  }

  private Agreement pool(String operator, int opset, boolean dilated, ElementType type) {
    Sliding window = new Sliding(dilated, false);
    int[] shape = shape(choose(1, 2), choose(1, 3, 35), window.input);
    Agreement node =
        Agreement.node(operator, opset).input(Agreement.random(type, random.nextLong(), shape));
    if (opset >= 10 && !window.same) {
      node.attribute("ceil_mode", Attribute.of(random.nextInt(2)));
    }
    return window.applyTo(node);
  }

  /** A random window, and an input that holds it. */
  private final class Sliding {
    final int rank = choose(1, 1, 2, 2, 3);
    final long[] input = new long[rank];
    final long[] kernel = new long[rank];
    final long[] strides = new long[rank];
    final long[] dilations = new long[rank];
    final long[] pads = new long[2 * rank];
    final boolean same = random.nextInt(5) == 0;

    /** A loose window may have positions, or whole taps, that see only padding. */
    Sliding(boolean dilated, boolean loose) {
      boolean strided = random.nextBoolean();
      for (int i = 0; i < rank; i++) {
        kernel[i] = choose(1, 2, 3, 5);
        strides[i] = strided ? random.nextLong(1, 1 + (same ? kernel[i] : 3)) : 1;
        dilations[i] = dilated && !same ? choose(1, 1, 2, 3) : 1;
        long extent = (kernel[i] - 1) * dilations[i] + 1;
        pads[i] = same ? 0 : random.nextLong(loose ? extent + 1 : kernel[i]);
        pads[rank + i] = same ? 0 : random.nextLong(loose ? extent + 1 : kernel[i]);
        long least = loose ? Math.max(1, extent - pads[i] - pads[rank + i]) : extent;
        input[i] = least + (i == rank - 1 ? choose(0, 1, 6, 70) : choose(0, 1, 3));
      }
    }

    Agreement applyTo(Agreement node) {
      if (Arrays.stream(dilations).anyMatch(dilation -> dilation > 1)) {
        node.attribute("dilations", Attribute.ints(dilations));
      }
      node.attribute("kernel_shape", Attribute.ints(kernel))
          .attribute("strides", Attribute.ints(strides));
      return same
          ? node.attribute(
              "auto_pad", Attribute.of(random.nextBoolean() ? "SAME_UPPER" : "SAME_LOWER"))
          : node.attribute("pads", Attribute.ints(pads));
    }
  }

  private static int[] shape(int first, int second, long[] rest) {
    return IntStream.concat(
            IntStream.of(first, second), Arrays.stream(rest).mapToInt(Math::toIntExact))
        .toArray();
  }

  private int choose(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private Tensor values(int... shape) {
    return Agreement.random(FLOAT, random.nextLong(), shape);
  }
}
