package ai.rondo.internal.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.Tensor;
import java.util.List;
import org.junit.jupiter.api.Test;

class AppendedListTest {
  private static Tensor scalar(long value) {
    return Tensor.of(new long[] {value});
  }

  @Test
  void twoSequencesMayExtendTheSameOne() {
    List<Tensor> shared = AppendedList.of(AppendedList.of(List.of(), scalar(0)), scalar(1));
    List<Tensor> first = AppendedList.of(shared, scalar(2));
    assertThat(AppendedList.of(shared, scalar(3))).containsExactly(scalar(0), scalar(1), scalar(3));
    assertThat(first).containsExactly(scalar(0), scalar(1), scalar(2));
  }
}
