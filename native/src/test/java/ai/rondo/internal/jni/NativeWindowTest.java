package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.internal.kernel.FilterBank;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Segments;
import ai.rondo.internal.kernel.Stencil;
import ai.rondo.internal.kernel.WindowKernels;
import ai.rondo.internal.kernel.WinogradKernels;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class NativeWindowTest {
  private static final WindowKernels<Object> SCALAR =
      Native.backend(Native.SCALAR).windows(ElementType.FLOAT);

  private final WindowKernels<Object> kernels =
      Native.backend(Native.kernels()).windows(ElementType.FLOAT);
  private final Random random = new Random(1);

  private float[] floats(long length) {
    return Native.floats(random, (int) length, 1);
  }

  private Stencil stencil(int taps) {
    return new Stencil(random.ints(taps, 0, 50).toArray(), 61);
  }

  @Test
  void sumsAgreeWithTheScalarOnes() {
    int[] depths = {0, 1, 9, 330};
    int[] counts = {1, 2, 3, 4, 9};
    for (int vectors = 1; vectors <= 15; vectors++) {
      for (int filters : counts) {
        int n = vectors * kernels.lanes();
        int taps = depths[(vectors + filters) % depths.length];
        Stencil stencil = stencil(taps);
        FilterBank bank = new FilterBank(2, filters, taps + 2, 2);
        float[] w = floats(bank.size());
        float[] bias = floats(2L * filters);
        float[] x = floats(1 + 61 + stencil.reach() + n);
        float[] actual = floats(3 + 2L * filters * n);
        float[] expected = actual.clone();
        Native.onCopies(
            m ->
                kernels.correlate(
                    stencil,
                    n,
                    bank,
                    filters,
                    2 * filters,
                    m.of(w),
                    m.of(bias),
                    m.of(x),
                    1,
                    m.of(actual),
                    3,
                    n));
        SCALAR.correlate(stencil, n, bank, filters, 2 * filters, w, bias, x, 1, expected, 3, n);
        assertThat(actual).as("%s on %d", bank, n).containsExactly(expected, within(3e-5f));
      }
    }
  }

  @Test
  void maximaAgreeWithTheScalarOnes() {
    for (int step = 1; step <= 3; step++) {
      for (int count = 1; count < 40; count++) {
        Stencil taps = stencil(2 + count % 3);
        Segments runs = new Segments(1, step);
        runs.clear(3 + (count - 1) * step, 1 + count);
        runs.add(2, 1, count);
        float[] x = floats(1 + 61 + taps.reach() + runs.sourcePlane());
        x[3 + taps.reach() + count / 2] = Float.NaN;
        float[] actual = floats(3 + 2L * runs.targetPlane());
        float[] expected = actual.clone();
        Native.onCopies(
            m -> kernels.largest(runs, taps.offsets(), 2, m.of(x), 1, 61, m.of(actual), 3));
        SCALAR.largest(runs, taps.offsets(), 2, x, 1, 61, expected, 3);
        assertThat(actual).as("%d elements, %d apart", count, step).isEqualTo(expected);
      }
    }
  }

  @Test
  void copiesAgreeWithTheScalarOnes() {
    for (int step = 1; step <= 3; step++) {
      for (int count = 1; count < 40; count++) {
        Segments runs = new Segments(2, step);
        runs.clear(6 + (count - 1) * step, 4 + count);
        runs.add(0, 1, 1);
        runs.add(5, 4, count);
        float[] x = floats(1 + 2L * runs.sourcePlane());
        float[] actual = floats(2 + 2L * runs.targetPlane());
        float[] expected = actual.clone();
        Native.onCopies(m -> kernels.copy(runs, 2, m.of(x), 1, m.of(actual), 2));
        SCALAR.copy(runs, 2, x, 1, expected, 2);
        assertThat(actual).as("%d elements, %d apart", count, step).isEqualTo(expected);
      }
    }
  }

  @Test
  void winogradsTransformsGiveTheScalarBits() {
    WinogradKernels<Object> transforms = Native.backend(Native.kernels()).winograd();
    WinogradKernels<Object> scalar = Native.backend(Native.SCALAR).winograd();
    int n = 3 * kernels.lanes();
    Stencil tile = stencil(16);
    float[] x = floats(1 + 61 + tile.reach() + n);
    float[] terms = floats(2 + 32L * n + 5);
    float[] expected = terms.clone();
    Native.onCopies(m -> transforms.spread(tile, n, 2, m.of(x), 1, m.of(terms), 2, 16 * n + 5));
    scalar.spread(tile, n, 2, x, 1, expected, 2, 16 * n + 5);
    assertThat(terms).isEqualTo(expected);

    float[] bias = floats(3);
    float[] y = floats(3 + 8L * n);
    float[] expectedY = y.clone();
    Native.onCopies(m -> transforms.gather(n, 2, m.of(terms), 7, 2 * n, m.of(bias), 1, m.of(y), 3));
    scalar.gather(n, 2, expected, 7, 2 * n, bias, 1, expectedY, 3);
    assertThat(y).isEqualTo(expectedY);

    List<Consumer<Native.Copies>> calls =
        List.of(
            m -> transforms.spread(tile, n, 2, m.of(x), 2, m.of(terms), 2, 16 * n + 5),
            m -> transforms.spread(tile, n, 2, m.of(x), 1, m.of(terms), 3, 16 * n + 5),
            m -> transforms.gather(n, 2, m.of(terms), 8, 2 * n, m.of(bias), 1, m.of(y), 3),
            m -> transforms.gather(n, 2, m.of(terms), 7, 2 * n, m.of(bias), 2, m.of(y), 3),
            m -> transforms.gather(n, 2, m.of(terms), 7, 2 * n, m.of(bias), 1, m.of(y), 4));
    for (Consumer<Native.Copies> call : calls) {
      assertThatThrownBy(() -> Native.onCopies(call)).isInstanceOf(IndexOutOfBoundsException.class);
    }
  }

  @Test
  void noCallReachesBeyondItsRegions() {
    int n = kernels.lanes();
    Stencil stencil = new Stencil(new int[] {0, 3}, 10);
    FilterBank bank = new FilterBank(1, 2, 2, 0);
    Region w = Native.region(new float[8]);
    Region bias = Native.region(new float[2]);
    Region x = Native.region(new float[3 + n]);
    Region y = Native.region(new float[2 * n]);
    kernels.correlate(stencil, n, bank, 0, 2, w, bias, x, 0, y, 0, n);
    Segments runs = new Segments(1, 1);
    runs.clear(n, n);
    runs.add(0, 0, n);
    ThrowingCallable[] calls = {
      () -> kernels.correlate(stencil, n, bank, 0, 2, w, bias, x, 1, y, 0, n),
      () -> kernels.correlate(stencil, n, bank, 0, 2, w, bias, x, 0, y, 1, n),
      () ->
          kernels.correlate(
              stencil, n, bank, 0, 2, Native.region(new float[7]), bias, x, 0, y, 0, n),
      () ->
          kernels.correlate(stencil, n, bank, 0, 2, w, Native.region(new float[1]), x, 0, y, 0, n),
      () -> kernels.correlate(stencil, n, bank, 1, 1, w, bias, x, 0, y, 0, n),
      () -> kernels.correlate(stencil, n, new FilterBank(1, 2, 2, 1), 0, 2, w, bias, x, 0, y, 0, n),
      () -> kernels.correlate(stencil, n - 1, bank, 0, 2, w, bias, x, 0, y, 0, n - 1),
      () -> kernels.largest(runs, new int[] {0, 4}, 1, x, 0, n, y, 0),
      () -> kernels.largest(runs, new int[] {0}, 1, x, 0, n, y, n + 1),
      () -> kernels.copy(runs, 2, x, 0, y, 0),
      () -> kernels.copy(runs, 1, x, 0, y, n + 1),
    };
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call).isInstanceOf(IndexOutOfBoundsException.class);
    }
    assertThatThrownBy(() -> kernels.largest(runs, new int[] {0, -1}, 1, x, 0, n, y, 0))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
