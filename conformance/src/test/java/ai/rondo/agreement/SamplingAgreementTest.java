package ai.rondo.agreement;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Resize, the signal tables, the rarer functions and onnxruntime's fusions, against onnxruntime.
 */
class SamplingAgreementTest {
  private final Random random = new Random(5);

  private Tensor noise(int... shape) {
    return Agreement.random(ElementType.FLOAT, random.nextLong(), shape);
  }

  private Attribute pick(String... choices) {
    return Attribute.of(choices[random.nextInt(choices.length)]);
  }

  private Attribute flag() {
    return Attribute.of(random.nextInt(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"nearest", "linear", "cubic"})
  void resize(String mode) {
    for (int draw = 0; draw < 40; draw++) {
      int[] shape = {1, 2, random.nextInt(4, 12), random.nextInt(4, 12)};
      Agreement node = Agreement.node("Resize", 19).input(noise(shape)).omitted();
      if (random.nextBoolean()) {
        node.constant(
            Tensor.of(
                new float[] {1, 1, random.nextInt(5, 30) / 10f, random.nextInt(5, 30) / 10f}, 4));
      } else {
        node.omitted()
            .input(Tensor.of(new long[] {1, 2, random.nextInt(1, 20), random.nextInt(2, 20)}, 4));
      }
      node.attribute("mode", Attribute.of(mode))
          .attribute(
              "coordinate_transformation_mode",
              pick("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"))
          .attribute(
              "nearest_mode", pick("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"))
          .attribute("exclude_outside", mode.equals("cubic") ? flag() : Attribute.of(0))
          .assertAgrees();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nearest", "linear"})
  void resizeOfVersion10(String mode) {
    Agreement.node("Resize", 10)
        .input(noise(1, 2, 7, 5))
        .constant(Tensor.of(new float[] {1, 1, 0.6f, 2.3f}, 4))
        .attribute("mode", Attribute.of(mode))
        .assertAgrees();
  }

  @ParameterizedTest
  @CsvSource({
    "16, bilinear, 2",
    "16, bicubic, 2",
    "22, cubic, 2",
    "22, nearest, 2",
    "20, linear, 3",
    "20, nearest, 3"
  })
  void gridSample(int opset, String mode, int rank) {
    for (String padding : List.of("zeros", "border", "reflection")) {
      for (int aligned = 0; aligned < 2; aligned++) {
        int[] grid = rank == 2 ? new int[] {2, 19, 17, 2} : new int[] {2, 3, 9, 7, 3};
        double[] coordinates = random.doubles(Shapes.size(grid), -3.5, 3.5).toArray();
        Agreement.node("GridSample", opset)
            .input(noise(imageShape(rank)))
            .input(Tensor.of(coordinates, grid).cast(ElementType.FLOAT))
            .attribute("mode", Attribute.of(mode))
            .attribute("padding_mode", Attribute.of(padding))
            .attribute("align_corners", Attribute.of(aligned))
            .assertAgrees();
      }
    }
  }

  private int[] imageShape(int rank) {
    return IntStream.concat(IntStream.of(2, 3), random.ints(rank, 2, 7)).toArray();
  }

  /**
   * onnxruntime's Col2Im is wrong for strides and pads unless the image has two axes. For the other
   * ranks, the reference is a transposed convolution that gives each tap its own channel.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void col2Im(int rank) {
    for (int draw = 0; draw < 20; draw++) {
      int[] block = random.ints(rank, 1, 4).toArray();
      int[] positions = random.ints(rank, 3, 6).toArray();
      long[] strides = random.longs(rank, 1, 4).toArray();
      long[] dilations = random.longs(rank, 1, 3).toArray();
      long[] pads = random.longs(2L * rank, 0, 2).toArray();
      long[] image = new long[rank];
      Arrays.setAll(
          image,
          i ->
              (positions[i] - 1) * strides[i]
                  + (block[i] - 1) * dilations[i]
                  + 1
                  - pads[i]
                  - pads[rank + i]);
      Map<String, Attribute> window =
          Map.of(
              "strides",
              Attribute.ints(strides),
              "dilations",
              Attribute.ints(dilations),
              "pads",
              Attribute.ints(pads));
      int taps = Shapes.size(block);

      GraphBuilder folds = new GraphBuilder("folds", 18);
      Wire x = folds.input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "C", "L"));
      Wire y = x.apply("Col2Im", window, folds.ints(image), folds.ints(widened(block)));
      folds.output(y, ValueInfo.undeclared("y"));

      GraphBuilder spreads = new GraphBuilder("spreads", 18);
      x = spreads.input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "C", "L"));
      Wire eye =
          spreads.constant("square", Tensor.zeros(ElementType.FLOAT, taps, taps)).apply("EyeLike");
      y =
          x.reshape(after(-1, taps, widened(positions)))
              .apply("ConvTranspose", window, eye.reshape(after(taps, 1, widened(block))));
      spreads.output(y.reshape(after(2, 3, image)), ValueInfo.undeclared("y"));

      Agreement.assertAgrees(
          folds.buildModel(),
          (rank == 2 ? folds : spreads).buildModel(),
          Map.of("x", noise(2, 3 * taps, Shapes.size(positions))),
          Agreement.FLOAT);
    }
  }

  private static long[] widened(int[] sizes) {
    return Arrays.stream(sizes).asLongStream().toArray();
  }

  private static long[] after(long first, long second, long[] rest) {
    return LongStream.concat(LongStream.of(first, second), Arrays.stream(rest)).toArray();
  }

  @ParameterizedTest
  @CsvSource({
    "80, 400, 16000, 0, 8000",
    "40, 512, 16000, 20, 7600",
    "128, 2048, 44100, 30, 17000",
    "64, 127, 8000, 125, 3800"
  })
  void mel(long bands, long length, long rate, float lowest, float highest) {
    Agreement node = Agreement.node("MelWeightMatrix", 17);
    LongStream.of(bands, length, rate).forEach(value -> node.input(Tensor.of(new long[] {value})));
    node.input(Tensor.of(new float[] {lowest}), Tensor.of(new float[] {highest})).assertAgrees();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Acos",
        "Asin",
        "Asinh",
        "Atanh",
        "Celu",
        "Cosh",
        "Hardmax",
        "LpNormalization",
        "Mish",
        "Shrink",
        "Sinh",
        "Tan",
        "com.microsoft::Gelu",
        "com.microsoft::QuickGelu"
      })
  void functions(String operator) {
    Agreement.node(operator, operator.equals("Mish") ? 18 : 12)
        .input(noise(3, 4, 19))
        .assertAgrees();
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 17})
  void fusions(int opset) {
    for (int bits = 0; bits < 16; bits++) {
      Agreement node =
          Agreement.node("com.microsoft::FusedMatMul", opset)
              .input(noise(3, 3, 3, 3))
              .constant(noise(3, 3, 3, 3));
      List<String> flags = List.of("transA", "transB", "transBatchA", "transBatchB");
      for (int i = 0; i < flags.size(); i++) {
        node.attribute(flags.get(i), Attribute.of((bits >> i) & 1));
      }
      node.attribute("alpha", Attribute.of(0.3f)).assertAgrees();
    }
    Agreement.node("com.microsoft::FusedConv", opset)
        .input(noise(2, 3, 5, 4))
        .constant(noise(4, 3, 2, 2), noise(4))
        .input(noise(2, 4, 4, 3))
        .attribute("activation", Attribute.of("Clip"))
        .attribute("activation_params", Attribute.reals(-0.5f, 0.8f))
        .assertAgrees();
    Agreement.node("com.microsoft::FusedGemm", opset)
        .input(noise(3, 2))
        .constant(noise(3, 5))
        .attribute("transA", Attribute.of(1))
        .attribute("activation", Attribute.of("LeakyRelu"))
        .attribute("activation_alpha", Attribute.of(0.3f))
        .assertAgrees();
    Agreement.node("com.microsoft::BiasGelu", opset)
        .input(noise(2, 3, 8))
        .constant(noise(8))
        .assertAgrees();
    Agreement.node("com.microsoft::SkipLayerNormalization", opset)
        .input(noise(2, 3, 8), noise(3, 8))
        .constant(noise(8), noise(8), noise(8))
        .assertAgrees();
  }

  /** Without its guard, onnxruntime aborts the process on this node. */
  @Test
  void batchNormalizationWithEmptyOutputNames() {
    GraphBuilder builder = new GraphBuilder("norm", 9);
    builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "2", "2"));
    builder.constant("p", Tensor.of(new float[] {1, 2}, 2));
    builder.add(
        Node.of(
            "BatchNormalization", List.of("x", "p", "p", "p", "p"), List.of("y", "", "", "", "")));
    builder.output(builder.wire("y"), ValueInfo.undeclared("y"));
    Agreement.assertAgrees(builder.buildModel(), Map.of("x", noise(2, 2)));
  }
}
