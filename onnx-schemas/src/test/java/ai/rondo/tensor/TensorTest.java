package ai.rondo.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TensorTest {
  @Test
  void ofCopiesAndWrapShares() {
    float[] values = {1, 2};
    Tensor copy = Tensor.of(values, 2);
    Tensor shared = Tensor.wrap(values, 2);
    values[0] = 9;
    copy.toFloatArray()[1] = 9;
    copy.shape()[0] = 9;
    assertThat(copy).isEqualTo(Tensor.of(new float[] {1, 2}, 2));
    assertThat(shared.toFloatArray()).containsExactly(9, 2);
  }

  @Test
  void theShapeMustFitTheValues() {
    assertThatThrownBy(() -> Tensor.of(new long[5], 2, 3))
        .isInstanceOf(InvalidDataException.class)
        .hasMessage("shape [2,3] needs 6 values, but 5 were given");
    assertThatThrownBy(() -> Tensor.zeros(ElementType.BOOL, 4).reshape(3))
        .isInstanceOf(InvalidDataException.class);
  }

  @Test
  void convertsAsCastDoes() {
    Tensor tensor = Tensor.of(new double[] {-1.9, 0, 0.5}, 3);
    assertThat(tensor.toIntArray()).containsExactly(-1, 0, 0);
    assertThat(tensor.toBooleanArray()).containsExactly(true, false, true);
    assertThat(tensor.cast(ElementType.FLOAT16)).hasToString("float16[3]");
  }

  @Test
  void equalityCoversTypeShapeAndElements() {
    Tensor tensor = Tensor.of(new int[] {1, 2}, 2);
    assertThat(tensor)
        .hasSameHashCodeAs(tensor.reshape(2))
        .isNotEqualTo(tensor.reshape(1, 2))
        .isNotEqualTo(tensor.cast(ElementType.INT64))
        .isNotEqualTo(Tensor.of(new int[] {1, 3}, 2));
  }

  @Test
  void aSequenceHasOneType() {
    assertThatThrownBy(
            () -> new TensorSequence(ElementType.FLOAT, List.of(Tensor.zeros(ElementType.INT8))))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("int8");
  }
}
