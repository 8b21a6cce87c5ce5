package ai.rondo.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Seeded tensors, and the checks that this package's tests share. */
final class Fixtures {
  private final Random random = new Random(1);

  /**
   * Returns multiples of 1/128 between -1 and 1, none of them 0, which even bfloat16 holds exactly.
   */
  Tensor random(int... shape) {
    float[] values = new float[Shapes.size(shape)];
    for (int i = 0; i < values.length; i++) {
      values[i] = (2 * random.nextInt(128) - 127) / 128f;
    }
    return Tensor.wrap(values, shape);
  }

  static void assertClose(@Nullable Tensor actual, @Nullable Tensor expected) {
    assertThat(Objects.requireNonNull(actual).shape())
        .isEqualTo(Objects.requireNonNull(expected).shape());
    assertThat(actual.toDoubleArray()).containsExactly(expected.toDoubleArray(), within(1e-5));
  }

  static List<String> operators(Model model) {
    return model.graph().nodes().stream().map(Node::operator).toList();
  }

  static double sigmoid(double x) {
    return 1 / (1 + Math.exp(-x));
  }
}
