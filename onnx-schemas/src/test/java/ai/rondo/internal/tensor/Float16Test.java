package ai.rondo.internal.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class Float16Test {
  private static final int INFINITY = 0x7C00;

  @Test
  void everyPatternHasItsDefinedValueAndComesBack() {
    for (int bits = 0; bits < 1 << 16; bits++) {
      int exponent = (bits >> 10) & 31;
      double fraction = (bits & 1023) / 1024.0;
      double finite =
          exponent == 0 ? fraction * 0x1p-14 : (1 + fraction) * Math.pow(2, exponent - 15);
      double special = fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
      float expected = (float) ((bits >> 15 == 0 ? 1 : -1) * (exponent == 31 ? special : finite));
      float value = Float16.fromBits((short) bits);
      assertThat(Float.floatToIntBits(value)).isEqualTo(Float.floatToIntBits(expected));
      if (Float.isNaN(value)) {
        assertThat(Float16.fromBits(Float16.toBits(value))).isNaN();
      } else {
        assertThat(Float16.toBits(value)).isEqualTo((short) bits);
      }
    }
  }

  @Test
  void everyMidpointRoundsToEvenAndItsNeighboursAway() {
    for (int bits = 0; bits < INFINITY; bits++) {
      float below = Float16.fromBits((short) bits);
      float above = Float16.fromBits((short) (bits + 1));
      double middle = (below + Math.min(above, 65536.0)) / 2;
      assertThat(
              new float[] {
                Float16.round(Math.nextDown(middle)),
                Float16.round(middle),
                Float16.round(Math.nextUp(middle)),
                -Float16.round(-middle)
              })
          .isEqualTo(
              new float[] {
                below, bits % 2 == 0 ? below : above, above, bits % 2 == 0 ? below : above
              });
    }
  }

  @Test
  void extremesSaturate() {
    assertThat(Float16.round(Double.MAX_VALUE)).isEqualTo(Float.POSITIVE_INFINITY);
    assertThat(Float16.round(Double.MIN_VALUE)).isZero();
  }
}
