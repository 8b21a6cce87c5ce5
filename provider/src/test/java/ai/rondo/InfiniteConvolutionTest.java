package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Winograd's method, which takes wide 3×3 convolutions by constant weights, would turn an infinity
 * into NaN. Weights that are an input always get the direct method, which is the reference here.
 */
class InfiniteConvolutionTest {
  private static final int CHANNELS = 32;
  private static final int SIDE = 14;
  private static final int PLANE = SIDE * SIDE;
  private static final int IMAGE = CHANNELS * PLANE;

  private final Tensor images = OffHeapChecks.noise(3, CHANNELS, SIDE, SIDE);
  private final Tensor weights = OffHeapChecks.noise(CHANNELS, CHANNELS, 3, 3);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInfiniteInputChangesOnlyItsOwnImage(boolean vector) {
    Session session = open(weights, vector);
    float[] tame = run(session, Map.of("x", images));
    // One session takes them all, so each run replays one that had its infinity elsewhere.
    for (int wild : new int[] {1, 0, 2}) {
      Tensor x = with(images, wild * IMAGE + 5 * SIDE + 6, Float.POSITIVE_INFINITY);
      float[] direct = run(open(null, vector), Map.of("x", x, "w", weights));
      float[] expected = tame.clone();
      System.arraycopy(direct, wild * IMAGE, expected, wild * IMAGE, IMAGE);
      float[] actual = run(session, Map.of("x", x));
      assertThat(actual).isEqualTo(expected).doesNotContain(Float.NaN);
      assertThat(Math.abs(actual[wild * IMAGE + 4 * SIDE + 7])).isInfinite();
    }
    assertThat(run(session, Map.of("x", images))).isEqualTo(tame);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInfiniteWeightGivesTheDirectResult(boolean vector) {
    // The middle tap never lies on the padding, whose zeros would rightly make NaN.
    Tensor w = with(weights, 4, Float.NEGATIVE_INFINITY);
    float[] actual = run(open(w, vector), Map.of("x", images));
    assertThat(actual)
        .isEqualTo(run(open(null, vector), Map.of("x", images, "w", w)))
        .doesNotContain(Float.NaN);
    assertThat(Arrays.copyOf(actual, PLANE))
        .containsOnly(Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY);
  }

  private static Tensor with(Tensor tensor, int index, float value) {
    float[] values = tensor.toFloatArray();
    values[index] = value;
    return Tensor.wrap(values, tensor.shape());
  }

  private static float[] run(Session session, Map<String, Tensor> inputs) {
    return session.run(inputs).get("y").toFloatArray();
  }

  /** Opens a convolution by constant weights or, for null, by the input w. */
  private static Session open(Tensor constant, boolean vector) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire x = graph.input(ValueInfo.undeclared("x"));
    Wire w =
        constant == null ? graph.input(ValueInfo.undeclared("w")) : graph.constant("w", constant);
    graph.output(
        x.apply("Conv", Map.of("pads", Attribute.ints(1, 1, 1, 1)), w), ValueInfo.undeclared("y"));
    return Session.open(graph.buildModel(), SessionOptions.defaults().withVectorKernels(vector));
  }
}
