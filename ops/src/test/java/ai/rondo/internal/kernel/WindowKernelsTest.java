package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WindowKernelsTest {
  private static final Stencil STENCIL = new Stencil(new int[] {19, 0, 1}, 200);
  private static final float UNTOUCHED = 77;
  private static final float[] X = random(1);

  private static List<WindowKernels<Object>> kernels() {
    return List.of(
        Backends.create(true, 1).windows(ElementType.FLOAT),
        Backends.create(false, 1).windows(ElementType.FLOAT));
  }

  @Test
  void everyLengthGivesTheSumsAndWritesNothingElse() {
    for (WindowKernels<Object> kernels : kernels()) {
      for (int vectors = 1; vectors <= 9; vectors++) {
        for (int filters : new int[] {1, 2, 3, 4, 7, 9}) {
          checkSums(kernels, vectors * kernels.lanes(), new FilterBank(2, filters, 5, 1));
        }
      }
    }
  }

  /** Applies the second group's filters, and then those of the next image's two groups. */
  private static void checkSums(WindowKernels<Object> kernels, int n, FilterBank bank) {
    float[] w = random(2);
    float[] bias = random(3);
    int filters = bank.filters();
    float[] y = untouched(3 * filters * n + 2);
    float[] expected = y.clone();
    for (int row = 0; row < 3 * filters; row++) {
      int group = (1 + row / filters) % 2;
      int filter = row % filters;
      for (int i = 0; i < n; i++) {
        float sum = bias[group * filters + filter];
        for (int k = 0; k < 3; k++) {
          float weight = w[bank.start(group, filter) + k * bank.width() + filter % bank.width()];
          sum += weight * X[2 + row / filters * 200 + STENCIL.offsets()[k] + i];
        }
        expected[1 + row * n + i] = sum;
      }
    }
    kernels.correlate(STENCIL, n, bank, filters, 3 * filters, w, bias, X, 2, y, 1, n);
    assertThat(y).as("%s on %d positions", bank, n).containsExactly(expected, within(1e-6f));
  }

  @Test
  void theLargestTapWinsAndNanIsLargest() {
    float[] x = X.clone();
    x[22] = Float.NaN;
    for (WindowKernels<Object> kernels : kernels()) {
      for (int count = 1; count < 60; count++) {
        int step = 1 + count % 3;
        int[] offsets = count % 2 == 0 ? new int[] {19, 0, 1} : new int[] {0, 1, 9, 10};
        Segments runs = new Segments(1, step);
        runs.clear(200, 60);
        runs.add(1, 0, count);
        float[] y = untouched(122);
        float[] expected = y.clone();
        for (int i = 0; i < 2 * count; i++) {
          float best = Float.NEGATIVE_INFINITY;
          for (int offset : offsets) {
            best = Math.max(best, x[3 + i / count * 210 + i % count * step + offset]);
          }
          expected[1 + i / count * 60 + i % count] = best;
        }
        kernels.largest(runs, offsets, 2, x, 2, 210, y, 1);
        assertThat(y).isEqualTo(expected);
      }
    }
  }

  @Test
  void runsOfEveryLengthAndStepAreCopiedExactly() {
    for (WindowKernels<Object> kernels : kernels()) {
      for (int step = 1; step <= 3; step++) {
        for (int count = 1; count < 40; count++) {
          // The last run ends where its array does.
          int plane = 5 + (count - 1) * step + 1;
          float[] x = Arrays.copyOf(X, 1 + 2 * plane);
          Segments runs = new Segments(2, step);
          runs.clear(plane, 50);
          runs.add(0, 1, 1);
          runs.add(5, 4, count);
          float[] y = untouched(102);
          float[] expected = y.clone();
          for (int p = 0; p < 2; p++) {
            expected[2 + 50 * p + 1] = x[1 + plane * p];
            for (int i = 0; i < count; i++) {
              expected[2 + 50 * p + 4 + i] = x[1 + plane * p + 5 + i * step];
            }
          }
          kernels.copy(runs, 2, x, 1, y, 2);
          assertThat(y).as("%d elements, %d apart", count, step).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void runsJoinWhereTheyMeetAndMustStayInTheirPlanes() {
    Segments runs = new Segments(2, 2);
    runs.clear(10, 6);
    runs.add(1, 0, 2);
    runs.add(5, 2, 3);
    assertThat(Arrays.copyOf(runs.table(), runs.end())).containsExactly(1, 0, 5);
    assertThatThrownBy(() -> runs.add(8, 0, 2)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> runs.add(0, 5, 2)).isInstanceOf(IndexOutOfBoundsException.class);
  }

  private static float[] untouched(int length) {
    float[] values = new float[length];
    Arrays.fill(values, UNTOUCHED);
    return values;
  }

  private static float[] random(long seed) {
    Random random = new Random(seed);
    float[] values = new float[800];
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextFloat() - 0.5f;
    }
    return values;
  }
}
