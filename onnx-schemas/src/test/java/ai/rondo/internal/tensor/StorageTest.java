package ai.rondo.internal.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.ElementType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageTest {
  @ParameterizedTest
  @CsvSource({
    "INT8, 200, -56",
    "UINT8, -1, 255",
    "INT32, 4294967297, 1",
    "BOOL, 256, 1",
    "INT64, 9007199254740993, 9007199254740993"
  })
  void integersWrap(ElementType type, long wide, long narrow) {
    assertThat((long[]) Storage.converted(new long[] {wide}, 1, type)).containsExactly(narrow);
  }

  @Test
  void narrowingStopsAtTheCount() {
    float[] values = {2049, 2049};
    Storage.narrow(ElementType.FLOAT16, values, 1);
    assertThat(values).containsExactly(2048, 2049);
  }

  @Test
  void doubleIsRoundedToHalfOnlyOnce() {
    assertThat((float[]) Storage.converted(new double[] {2049 + 1e-9}, 1, ElementType.FLOAT16))
        .containsExactly(2050);
  }
}
