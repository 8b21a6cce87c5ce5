package ai.rondo.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ToleranceTest {
  private static final Tolerance LOOSE = new Tolerance(0.1, 0.01);

  private static Tensor floats(float... values) {
    return Tensor.of(values, values.length);
  }

  @Test
  void theAllowanceGrowsWithTheExpectedValue() {
    assertThat(LOOSE.compare(floats(11, 0.009f), floats(10, 0)).matches()).isTrue();
    Comparison off = LOOSE.compare(floats(10, 11.5f).reshape(2, 1), floats(10, 10).reshape(2, 1));
    assertThat(off.largestError()).isEqualTo(1.5);
    assertThat(off.mismatch())
        .contains(
            "1 of 2 values differ, by up to 1.50; the first, at [1,0], is 11.5, expected 10.0");
  }

  @Test
  void nanAndInfinityEqualOnlyThemselves() {
    float[] special = {Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, 1};
    for (int i = 0; i < special.length; i++) {
      for (int j = 0; j < special.length; j++) {
        assertThat(LOOSE.compare(floats(special[i]), floats(special[j])).matches())
            .isEqualTo(i == j);
      }
    }
  }

  @Test
  void integersTypesShapesAndLengthsMustBeEqual() {
    assertThat(
            LOOSE
                .compare(
                    Tensor.of(new long[] {Long.MAX_VALUE}),
                    Tensor.of(new long[] {Long.MAX_VALUE - 1}))
                .matches())
        .isFalse();
    assertThat(LOOSE.compare(floats(1), floats(1).cast(ElementType.DOUBLE)).mismatch())
        .contains("is float[1], expected double[1]");
    assertThat(LOOSE.compare(floats(1), floats(1).reshape()).matches()).isFalse();
    Value one = new TensorSequence(ElementType.FLOAT, List.of(floats(1)));
    assertThat(LOOSE.compare(one, new TensorSequence(ElementType.FLOAT, List.of())).matches())
        .isFalse();
    assertThat(
            LOOSE
                .compare(one, new TensorSequence(ElementType.FLOAT, List.of(floats(2))))
                .mismatch()
                .orElseThrow())
        .startsWith("item 0");
    assertThat(LOOSE.compare(Map.of(), Map.of("y", one)).get("y").mismatch())
        .contains("is missing");
  }
}
