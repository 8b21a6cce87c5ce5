package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Region;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The series of wide.h, against {@link Math} on floats of every size. */
class NativeSeriesTest {
  private final ArrayKernels kernels = Native.kernels().arrays();

  private static final float[] SPECIAL = {
    0,
    -0f,
    1,
    -1,
    -2,
    Float.MIN_VALUE,
    Float.MAX_VALUE,
    (float) Math.PI,
    (float) (Math.PI / 2),
    Float.POSITIVE_INFINITY,
    Float.NEGATIVE_INFINITY,
    Float.NaN
  };

  @ParameterizedTest
  @CsvSource({
    "SIN, 0",
    "COS, 0",
    "ATAN, 0",
    "POWER, 0.3",
    "POWER, -1.5",
    "POWER, 5",
    "POWER, -2",
    "POWER, 1e-3",
    "POWER, 1e30",
    "RAISE, 10",
    "RAISE, 0.999"
  })
  void isWithinOneUnitInTheLastPlace(Op op, float p) {
    Random random = new Random(1);
    float[] x = Arrays.copyOf(SPECIAL, 20_003);
    for (int i = SPECIAL.length; i < x.length; i++) {
      x[i] = i % 2 == 0 ? Float.intBitsToFloat(random.nextInt()) : random.nextFloat(-8, 8);
    }
    Region region = Native.region(x);
    kernels.map(op, p, 0, region, 0, region, 0, x.length);
    float[] y = new float[x.length];
    region.read(0, y, 0, y.length);

    for (int i = 0; i < x.length; i++) {
      float expected = (float) op.of(p, 0, x[i], 0);
      if (Float.compare(y[i], expected) != 0) {
        assertThat(Math.abs(Float.floatToIntBits(y[i]) - (long) Float.floatToIntBits(expected)))
            .as("%s gives %s for %s", x[i], y[i], expected)
            .isOne();
      }
    }
  }
}
