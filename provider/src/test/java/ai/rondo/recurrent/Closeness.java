package ai.rondo.recurrent;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Map;
import java.util.Objects;

/** Compares outputs by name. */
final class Closeness {
  private Closeness() {}

  /** Asserts equal shapes, and values within {@code bound · max(1, |expected|)}. */
  static void assertClose(
      Map<String, ? extends Value> actual, Map<String, ? extends Value> expected, double bound) {
    assertThat(actual.keySet()).isEqualTo(expected.keySet());
    expected.forEach(
        (name, value) -> {
          Tensor found = (Tensor) Objects.requireNonNull(actual.get(name));
          assertThat(found.shape()).as("shape of " + name).isEqualTo(((Tensor) value).shape());
          double[] a = found.toDoubleArray();
          double[] e = ((Tensor) value).toDoubleArray();
          double worst = 0;
          for (int i = 0; i < e.length; i++) {
            boolean bothNaN = Double.isNaN(a[i]) && Double.isNaN(e[i]);
            worst =
                Math.max(worst, bothNaN ? 0 : Math.abs(a[i] - e[i]) / Math.max(1, Math.abs(e[i])));
          }
          assertThat(worst).as("error of " + name).isBetween(0.0, bound);
        });
  }
}
