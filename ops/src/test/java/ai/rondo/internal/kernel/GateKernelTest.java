package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GateKernelTest {
  private static final int N = 64;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void computesItsFormulasInPlaceFlushingTinyResultsAndKeepingNan(boolean vector) {
    GateKernel<Object> kernel = Backends.create(vector, 1).gates(ElementType.FLOAT);
    check(m -> kernel.product(m, 0, 0, N, N), (a, b, c, d) -> a * b);
    check(m -> kernel.sumOfProducts(m, 0, 0, N, 2 * N, 3 * N, N), (a, b, c, d) -> a * b + c * d);
    check(m -> kernel.blend(m, 0, N, 0, 2 * N, N), (a, b, c, d) -> b * a + (1 - b) * c);
    check(m -> kernel.timesSlope(m, 0, 0, N, 3 * N, 0, N), (a, b, c, d) -> a * b * d * (1 - d));
    check(m -> kernel.timesSlope(m, 0, 0, N, 3 * N, -1, N), (a, b, c, d) -> a * b * (1 - d * d));
  }

  private interface Formula {
    double of(double a, double b, double c, double d);
  }

  private static void check(Consumer<float[]> kernel, Formula formula) {
    float[] m = Tensor.of(new Random(1).doubles(4 * N, -1, 1).toArray(), 4 * N).toFloatArray();
    m[0] = 1e-32f;
    m[2 * N] = 1e-32f;
    m[1] = Float.NaN;
    float[] before = m.clone();
    kernel.accept(m);
    assertThat(m[0]).isZero();
    assertThat(m[1]).isNaN();
    for (int j = 2; j < N; j++) {
      assertThat((double) m[j])
          .isCloseTo(
              formula.of(before[j], before[N + j], before[2 * N + j], before[3 * N + j]),
              within(3e-7));
    }
    assertThat(Arrays.copyOfRange(m, N, 4 * N)).isEqualTo(Arrays.copyOfRange(before, N, 4 * N));
  }
}
