package ai.rondo.internal.kernel.scalar;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

class FloatFunctionsTest {
  private static final float[] SPECIAL = {
    0, -0f, Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, (float) Math.PI, 1e5f
  };

  @Test
  void anglesAreWithinOneUnitInTheLastPlace() {
    check(x -> FloatFunctions.sin((float) x), Math::sin);
    check(x -> FloatFunctions.cos((float) x), Math::cos);
    check(x -> FloatFunctions.atan((float) x), Math::atan);
  }

  @Test
  void powersAreWithinOneUnitInTheLastPlaceOrLeftToTheCaller() {
    for (double exponent : new double[] {0.3f, -1.7f, 10}) {
      check(
          x -> FloatFunctions.positivePower((float) x, exponent),
          x -> Math.abs(exponent * Math.log(x)) < 87 ? Math.pow(x, exponent) : Double.NaN);
    }
    assertThat(FloatFunctions.positivePower(2, 10)).isEqualTo(1024);
    assertThat(FloatFunctions.positivePower(1, 1e30)).isEqualTo(1);
  }

  /** Takes floats of every sign and magnitude. */
  private static void check(DoubleUnaryOperator quick, DoubleUnaryOperator exact) {
    double worst = 0;
    for (int i = 0; i < 100_000; i++) {
      float x = Float.intBitsToFloat(i * 42_949);
      float expected = (float) exact.applyAsDouble(x);
      float actual = (float) quick.applyAsDouble(x);
      if (Float.compare(actual, expected) != 0) {
        worst = Math.max(worst, Math.abs(actual - expected) / Math.ulp(expected));
      }
    }
    assertThat(worst).isLessThanOrEqualTo(1);
    for (float x : SPECIAL) {
      assertThat(Float.valueOf((float) quick.applyAsDouble(x)))
          .isEqualTo(Float.valueOf((float) exact.applyAsDouble(x)));
    }
  }
}
