package ai.rondo.internal.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageTest {
  @ParameterizedTest
  @CsvSource({
    "INT8, 200, -56",
    "UINT8, -1, 255",
    "INT16, 40000, -25536",
    "UINT16, -1, 65535",
    "INT32, 4294967297, 1",
    "BOOL, 256, 1",
    "INT64, 9007199254740993, 9007199254740993",
    "STRING, 9007199254740993, 9007199254740993"
  })
  void integersWrap(ElementType type, long wide, long narrow) {
    assertThat(Tensor.of(new long[] {wide}).cast(type).toLongArray()).containsExactly(narrow);
  }

  @ParameterizedTest
  @CsvSource({"INT8", "UINT8"})
  void aByteTakesOneByte(ElementType type) {
    assertThat(DenseTensor.from(Tensor.zeros(type, 5)).array()).isEqualTo(new byte[5]);
  }

  @Test
  void narrowingStopsAtTheCount() {
    float[] values = {2049, 2049};
    Storage.narrow(ElementType.FLOAT16, values, 1);
    assertThat(values).containsExactly(2048, 2049);
  }

  @ParameterizedTest
  @CsvSource({
    "FLOAT16, 2049.000000001, 2050",
    "BFLOAT16, 257.000000001, 258",
    "BFLOAT16, 257, 256",
    "BFLOAT16, 259, 260",
    "BFLOAT16, -3.4e38, -Infinity",
    "BFLOAT16, 1e-40, 9.18355e-41"
  })
  void doubleIsRoundedToHalfOnlyOnce(ElementType type, double wide, float narrow) {
    assertThat(Tensor.of(new double[] {wide}).cast(type).toFloatArray()).containsExactly(narrow);
  }

  @Test
  void everyBfloat16SurvivesItsBits() {
    for (int bits = 0; bits <= 0xFFFF; bits++) {
      float value = BFloat16.fromBits((short) bits);
      assertThat(BFloat16.toBits(value)).isEqualTo((short) (Float.isNaN(value) ? 0x7FC0 : bits));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0", "-0.0, -0", "100, 100", "0.0001, 0.0001", "0.00001234, 1.234e-05",
    "3.14159265358, 3.1415927", "99999999.5, 1e+08", "-1e300, -1e+300", "NaN, NaN",
        "-Infinity, -INF"
  })
  void numbersAreWrittenAsCWritesThem(double value, String text) {
    assertThat(Tensor.of(new double[] {value}).toStringArray()).containsExactly(text);
  }

  @Test
  void stringsAreReadAsNumbersOrRefused() {
    Tensor texts = Tensor.of(new String[] {" 1E3", "-.5", "+inf", "2.", "nan"}, 5);
    assertThat(texts.toDoubleArray())
        .containsExactly(1000, -0.5, Double.POSITIVE_INFINITY, 2, Double.NaN);
    for (String text : List.of("", "1f", "0x1p3", "1,5", "one")) {
      assertThatThrownBy(() -> Tensor.of(new String[] {text}).toFloatArray())
          .isInstanceOf(InvalidDataException.class)
          .hasMessage("the string \"" + text + "\" is not a number");
    }
  }

  @Test
  void narrowArraysKeepTheBitsOfUnsignedElements() {
    Tensor bytes = Tensor.of(new byte[] {-1, 7}, 2).cast(ElementType.UINT8);
    assertThat(bytes.toLongArray()).containsExactly(255, 7);
    assertThat(bytes.toByteArray()).containsExactly(-1, 7);
    Tensor shorts = Tensor.of(new short[] {-1, 7}, 2).cast(ElementType.UINT16);
    assertThat(shorts.toLongArray()).containsExactly(65535, 7);
    assertThat(shorts.toShortArray()).containsExactly(new short[] {-1, 7});
  }
}
