package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Convolutions whose filters are a Fourier basis, against the plain sums of the scalar kernels. */
class FourierConvolutionTest {
  private final Random random = new Random(1);

  /** Each letter of the layout is n / 2 + 1 filters: cosines, sines, or minus sines. */
  private static float[] basis(int n, String layout) {
    int bins = n / 2 + 1;
    float[] w = new float[layout.length() * bins * n];
    for (int i = 0; i < w.length; i++) {
      double angle = 2 * Math.PI * (i / n % bins) * (i % n) / n;
      char kind = layout.charAt(i / n / bins);
      double wave =
          kind == 'c' ? Math.cos(angle) : kind == 's' ? Math.sin(angle) : -Math.sin(angle);
      w[i] = (float) wave * (float) (0.54 - 0.46 * Math.cos(2 * Math.PI * (i % n) / n));
    }
    return w;
  }

  private Model model(float[] w, int n, int pad) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire y =
        graph
            .input(ValueInfo.undeclared("x"))
            .apply(
                "Conv",
                Map.of("strides", Attribute.ints(n / 4), "pads", Attribute.ints(pad, pad / 2)),
                graph.constant("w", Tensor.of(w, w.length / n, 1, n)),
                graph.constant("b", Tensor.of(noise(w.length / n), w.length / n)));
    graph.output(y, ValueInfo.undeclared("y"));
    return graph.buildModel();
  }

  private float[] noise(int length) {
    return Tensor.wrap(random.doubles(length, -1, 1).toArray(), length).toFloatArray();
  }

  private static float[] run(Session session, float[] x, int images) {
    return session
        .run(Map.of("x", Tensor.of(x, images, 1, x.length / images)))
        .get("y")
        .toFloatArray();
  }

  private static void assertPlainSums(Model model, float[] x, int images) {
    float[] expected =
        run(Session.open(model, SessionOptions.defaults().withVectorKernels(false)), x, images);
    assertThat(run(Session.open(model), x, images)).containsExactly(expected, within(3e-5f));
  }

  @ParameterizedTest
  @CsvSource({
    "64, cm, 0, 1, 64",
    "256, cm, 0, 5, 448",
    "128, cs, 70, 2, 900",
    "64, c, 3, 19, 70",
    "128, s, 0, 1, 700",
    "64, m, 64, 3, 5"
  })
  void givesThePlainSums(int n, String layout, int pad, int images, int length) {
    assertPlainSums(model(basis(n, layout), n, pad), noise(images * length), images);
  }

  @Test
  void aTrainedBasisIsNotTakenForAFourierOne() {
    float[] w = basis(64, "cm");
    w[64 * 40 + 17] += 1e-3f;

    assertPlainSums(model(w, 64, 0), noise(200), 1);
  }

  @Test
  void anInfinityStaysOneAndStaysInItsFrames() {
    float[] x = noise(300);
    x[131] = Float.POSITIVE_INFINITY;

    assertPlainSums(model(basis(64, "cm"), 64, 0), x, 1);
  }

  @Test
  void theBatchChangesNoBit() {
    Session session = Session.open(model(basis(64, "cm"), 64, 8));
    float[] x = noise(9 * 100);
    float[] alone = run(session, Arrays.copyOfRange(x, 800, 900), 1);

    assertThat(run(session, x, 9)).endsWith(alone);
  }
}
