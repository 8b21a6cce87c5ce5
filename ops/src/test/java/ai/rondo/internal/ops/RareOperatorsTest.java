package ai.rondo.internal.ops;

import static ai.rondo.internal.ops.SingleNode.floats;
import static ai.rondo.internal.ops.SingleNode.longs;
import static ai.rondo.internal.ops.SingleNode.strings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import org.junit.jupiter.api.Test;

/** The edges of Resize, the encoders and the rarer functions, where ONNX's cases are silent. */
class RareOperatorsTest {
  @Test
  void theInverseHyperbolicFunctionsKeepTheirDigitsAtBothEnds() {
    Tensor x = Tensor.of(new double[] {1e-20, -1e300}, 2);
    assertThat(SingleNode.of("Asinh").run(x).toDoubleArray()[0]).isEqualTo(1e-20);
    assertThat(SingleNode.of("Asinh").run(x).toDoubleArray()[1])
        .isCloseTo(-691.4686750787736, within(1e-12));
    assertThat(SingleNode.of("Atanh").run(x).toDoubleArray()).containsExactly(1e-20, Double.NaN);
    assertThat(SingleNode.of("Acosh").run(floats(1, -5))).isEqualTo(floats(0, Float.NaN));
    assertThat(SingleNode.of("Mish").run(floats(1e30f, 0, Float.NaN)))
        .isEqualTo(floats(1e30f, 0, Float.NaN));
  }

  @Test
  void hardmaxPointsWhereArgMaxDoes() {
    assertThat(SingleNode.of("Hardmax").run(floats(1, 3, 3))).isEqualTo(floats(0, 1, 0));
    assertThat(SingleNode.of("Hardmax").run(floats(1, Float.NaN, 3))).isEqualTo(floats(0, 1, 0));
  }

  @Test
  void rmsNormalizationGivesTheTypeOfItsScale() {
    Tensor scale = Tensor.of(new double[] {1, 2}, 2);
    assertThat(SingleNode.of("RMSNormalization", "epsilon", 0f).run(floats(3, -3), scale))
        .isEqualTo(Tensor.of(new double[] {1, -2}, 2));
  }

  @Test
  void groupNormalizationOfVersion18HasParametersForEachGroup() {
    Tensor x = floats(1, 3, 8, 4).reshape(1, 4);
    assertThat(
            SingleNode.of("GroupNormalization", "num_groups", 2, "epsilon", 0f)
                .at(18)
                .run(x, floats(2, 3), floats(0, 10)))
        .isEqualTo(floats(-2, 2, 13, 7).reshape(1, 4));
  }

  @Test
  void resizeRoundsIntegersIntoTheirRangeAndCopiesStrings() {
    Tensor edge = longs(0, 0, 255, 255).cast(ElementType.UINT8);
    assertThat(SingleNode.of("Resize", "mode", "cubic").run(edge, null, floats(2)).toLongArray())
        .containsExactly(0, 0, 0, 58, 197, 255, 255, 255);
    assertThat(SingleNode.of("Resize").run(strings("a", "b"), null, floats(2)))
        .isEqualTo(strings("a", "a", "b", "b"));
    SingleNode.of("Resize", "mode", "linear")
        .refuses("expected numbers", strings("a"), null, floats(2));
  }

  @Test
  void resizeRefusesTargetsThatSayNothingOrTooMuch() {
    SingleNode resize = SingleNode.of("Resize");
    resize.refuses("neither scales nor sizes", floats(1));
    resize.refuses("both scales and sizes", floats(1), null, floats(2), longs(2));
    resize.refuses("positive", floats(1), null, floats(Float.NaN));
    resize.refuses("is empty", floats(), null, null, longs(2));
  }

  @Test
  void compressRefusesATrueConditionBeyondTheAxis() {
    Tensor condition = longs(0, 1, 0, 1).cast(ElementType.BOOL);
    assertThat(SingleNode.of("Compress").run(strings("a", "b", "c", "d", "e"), condition))
        .isEqualTo(strings("b", "d"));
    SingleNode.of("Compress").refuses("condition[3] is true", floats(1, 2), condition);
  }

  @Test
  void labelEncoderMatchesEveryNanAndTakesTheLastOfEqualKeys() {
    SingleNode encoder =
        SingleNode.of(
            "ai.onnx.ml::LabelEncoder",
            "keys_floats",
            Attribute.reals(0, Float.NaN, 2, 2),
            "values_strings",
            Attribute.texts("zero", "nan", "a", "b"));
    assertThat(encoder.run(floats(-0f, Float.intBitsToFloat(0xFFC00001), 2, 3)))
        .isEqualTo(strings("zero", "nan", "b", "_Unused"));
    encoder.refuses("expected float like the keys", longs(2));
  }

  @Test
  void theOldEncodersMapBothWays() {
    SingleNode mapper =
        SingleNode.of(
            "ai.onnx.ml::CategoryMapper",
            "cats_strings",
            Attribute.texts("a", "b"),
            "cats_int64s",
            Attribute.ints(7, 1L << 60));
    assertThat(mapper.run(strings("b", "c"))).isEqualTo(longs(1L << 60, -1));
    assertThat(mapper.run(longs(7, (1L << 60) + 1))).isEqualTo(strings("a", "_Unused"));
    SingleNode encoder =
        SingleNode.of("ai.onnx.ml::LabelEncoder", "classes_strings", Attribute.texts("a", "b"))
            .at(1);
    assertThat(encoder.run(encoder.run(strings("b", "a")))).isEqualTo(strings("b", "a"));
  }
}
