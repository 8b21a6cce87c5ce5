package ai.rondo.recurrent;

import static ai.rondo.recurrent.Closeness.assertClose;
import static ai.rondo.tensor.ElementType.DOUBLE;
import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecurrentGradientTest {
  private static final double STEP = 1e-7;

  @Provide
  Arbitrary<RecurrentNode> nodes() {
    return RandomNodes.arbitrary(0, 20);
  }

  @Property(tries = 300, seed = "1")
  void agreesWithCentralDifferencesOfTheReference(@ForAll("nodes") RecurrentNode node) {
    if (node.features == 0) {
      new RandomNodes(2).fill(node, "B", 0.5); // Keeps the sums off any kink at 0.
    }
    checkCentralDifferences(node);
  }

  @Property(tries = 200, seed = "2")
  void floatAgreesWithDouble(@ForAll("nodes") RecurrentNode node) {
    assertClose(
        gradients(node, FLOAT, node.differentiable(), 1),
        gradients(node, DOUBLE, node.differentiable(), 1),
        5e-5);
  }

  @Property(tries = 40, seed = "3")
  void aGradientIsTheSameWhenAskedForAlone(@ForAll("nodes") RecurrentNode node) {
    Map<String, Tensor> all = gradients(node, FLOAT, node.differentiable(), 1);
    for (String input : node.differentiable()) {
      assertThat(all).containsAllEntriesOf(gradients(node, FLOAT, List.of(input), 1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM", "SRU"})
  void holdsForMoreRowsThanOneBlockAndForAnyThreadCount(String kind) {
    for (String direction : List.of("reverse", "bidirectional")) {
      RandomNodes random = new RandomNodes(4);
      RecurrentNode node = random.plain(kind, 60, 17, 45, 37, direction);
      random.fillLengths(node);
      checkCentralDifferences(node);
      assertThat(gradients(node, FLOAT, node.differentiable(), 4))
          .isEqualTo(gradients(node, FLOAT, node.differentiable(), 1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM", "SRU"})
  void nanInPaddingReachesNoGradient(String kind) {
    RecurrentNode node =
        new RandomNodes(5)
            .plain(kind, 4, 2, 3, 5, "bidirectional")
            .with("sequence_lens", Tensor.of(new int[] {2, 4}, 2));
    Map<String, Tensor> clean = gradients(node, FLOAT, node.differentiable(), 1);
    double[] x = node.input("X").toDoubleArray();
    Arrays.fill(x, 3 * 2 * 3, 3 * 2 * 3 + 3, Double.NaN);
    assertThat(gradients(node.with("X", Tensor.of(x, 4, 2, 3)), FLOAT, node.differentiable(), 1))
        .isEqualTo(clean);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM"})
  void vanishingGradientsNeverGoSubnormal(String kind) {
    RecurrentNode node = new RandomNodes(6).plain(kind, 600, 1, 4, 8, "forward");
    node.wanted.retainAll(List.of("Y_h"));
    float[] dx =
        Objects.requireNonNull(gradients(node, FLOAT, List.of("X"), 1).get("dX")).toFloatArray();
    assertThat(dx[0]).isZero();
    assertThat(dx[dx.length - 1]).isNotZero();
    for (float value : dx) {
      assertThat(value == 0 || Math.abs(value) >= Float.MIN_NORMAL).isTrue();
    }
  }

  /** Checks each gradient along a random direction, which covers all its elements at once. */
  private static void checkCentralDifferences(RecurrentNode node) {
    Map<String, Tensor> gradients = gradients(node, DOUBLE, node.differentiable(), 1);
    for (String input : node.differentiable()) {
      Tensor value = node.input(input);
      Tensor direction = new RandomNodes(7).tensor(1, value.shape());
      double above = loss(node.with(input, moved(value, direction, STEP)));
      double below = loss(node.with(input, moved(value, direction, -STEP)));
      node.with(input, value);
      double expected = (above - below) / (2 * STEP);
      Tensor gradient = Objects.requireNonNull(gradients.get("d" + input));
      assertThat(gradient.shape()).isEqualTo(value.shape());
      assertThat(dot(gradient, direction))
          .as("d" + input)
          .isCloseTo(expected, within(1e-6 * Math.max(1, Math.abs(expected))));
    }
  }

  private static Map<String, Tensor> gradients(
      RecurrentNode node, ElementType type, List<String> inputs, int threads) {
    Map<String, Tensor> feeds = node.feeds(type);
    node.wanted.forEach(output -> feeds.put("d" + output, seed(node, output).cast(type)));
    return Session.open(
            node.gradientModel(type, inputs), SessionOptions.defaults().withThreads(threads))
        .run(feeds);
  }

  private static Tensor seed(RecurrentNode node, String output) {
    return new RandomNodes(output.hashCode()).tensor(1, node.shapeOf(output));
  }

  private static double loss(RecurrentNode node) {
    return Reference.run(node).entrySet().stream()
        .mapToDouble(output -> dot(output.getValue(), seed(node, output.getKey())))
        .sum();
  }

  static Tensor moved(Tensor value, Tensor direction, double distance) {
    double[] values = value.toDoubleArray();
    double[] along = direction.toDoubleArray();
    Arrays.setAll(values, i -> values[i] + distance * along[i]);
    return Tensor.of(values, value.shape());
  }

  static double dot(Tensor a, Tensor b) {
    double[] left = a.toDoubleArray();
    double[] right = b.toDoubleArray();
    return IntStream.range(0, left.length).mapToDouble(i -> left[i] * right[i]).sum();
  }
}
