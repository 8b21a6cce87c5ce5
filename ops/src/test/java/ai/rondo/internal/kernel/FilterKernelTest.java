package ai.rondo.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FilterKernelTest {
  private static final int[] WEIGHTS = {2, 0, 3};
  private static final int[] OFFSETS = {0, 1, 19};
  private static final double UNTOUCHED = 77;

  @Test
  void everyLengthGivesTheSumAndWritesNothingElse() {
    for (int n = 0; n < 140; n++) {
      check(Backends.create(true, 1), ElementType.FLOAT, n);
      check(Backends.create(false, 1), ElementType.FLOAT, n);
      check(Backends.create(true, 1), ElementType.DOUBLE, n);
    }
  }

  private static void check(Backend backend, ElementType type, int n) {
    Random random = new Random(n);
    Object w = Storage.converted(random.doubles(5).toArray(), 5, type);
    Object x = Storage.converted(random.doubles(n + 21).toArray(), n + 21, type);
    Object y = Storage.of(type).allocate(n + 2);
    backend.arrays(type).fill(UNTOUCHED, y, 0, n + 2);
    backend.filter(type).apply(WEIGHTS.length, WEIGHTS, OFFSETS, 0.5, w, 1, x, 2, y, 1, n);
    for (int i = 0; i < n; i++) {
      double sum = 0.5;
      for (int t = 0; t < WEIGHTS.length; t++) {
        sum += Storage.get(w, 1 + WEIGHTS[t]) * Storage.get(x, 2 + OFFSETS[t] + i);
      }
      assertThat(Storage.get(y, 1 + i)).isCloseTo(sum, within(1e-6));
    }
    assertThat(new double[] {Storage.get(y, 0), Storage.get(y, n + 1)}).containsOnly(UNTOUCHED);
  }
}
