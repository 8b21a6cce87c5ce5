package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole nodes in integers: their errors, their bits, and the products that stay in float. */
@ParameterizedClass
@EnumSource(names = {"INT16", "INT8"})
class PrecisionTest {
  private static final int H = 131;

  private final Random random = new Random(1);
  private final GraphBuilder graph = new GraphBuilder("precision", 17);
  private final Precision precision;

  PrecisionTest(Precision precision) {
    this.precision = precision;
  }

  @ParameterizedTest
  @CsvSource({"RNN, 1, 0", "GRU, 3, 0", "GRU, 3, 1", "LSTM, 4, 0", "ai.rondo::SRU, 3, 0"})
  void cellsAreCloseAndKeepTheirBits(String cell, int gates, int linear) {
    Map<String, Attribute> attributes = new HashMap<>(Map.of("hidden_size", Attribute.of(H)));
    List<Wire> weights = new ArrayList<>(List.of(weights(1, gates * H, H)));
    if (!cell.endsWith("SRU")) {
      weights.add(weights(1, gates * H, H));
    }
    if (linear == 1) {
      attributes.put("linear_before_reset", Attribute.of(1));
    }
    Model model =
        model(input("T", "N", "" + H).apply(cell, attributes, weights.toArray(new Wire[0])));
    Tensor x = noise(1, 40, 9, H);
    Session session = open(model);
    Tensor y = checkClose(session, model, x);

    assertThat(run(Session.open(model, options().withThreads(3)), x)).isEqualTo(y);
    List<SessionStream> streams = Stream.generate(session::stream).limit(9).toList();
    for (int t = 0; t < 3; t++) {
      List<Map<String, Tensor>> frames = new ArrayList<>();
      for (int row = 0; row < streams.size(); row++) {
        frames.add(Map.of("x", part(x, (t * 9 + row) * H, 1, 1, H)));
      }
      List<Map<String, Tensor>> results = session.stepAll(streams, frames);
      for (int row = 0; row < streams.size(); row++) {
        assertThat(results.get(row).get("y")).isEqualTo(part(y, (t * 9 + row) * H, 1, 1, 1, H));
        streams.get(row).restore(streams.get(row).snapshot());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"MatMul", "Gemm"})
  void matricesAreClose(String operator) {
    Map<String, Attribute> attributes =
        operator.equals("Gemm") ? Map.of("transB", Attribute.of(1)) : Map.of();
    Model model = model(input("N", "300").apply(operator, attributes, weights(300, 300)));
    checkClose(open(model), model, noise(1, 70, 300));
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 1", "1, 2"})
  void aCausalConvolutionHasTheSameBitsInChunks(int groups, int dilation) {
    Map<String, Attribute> attributes =
        Map.of(
            "pads",
            Attribute.ints(4L * dilation, 0),
            "group",
            Attribute.of(groups),
            "dilations",
            Attribute.ints(dilation));
    int channels = 61 * groups;
    Model model =
        model(
            input("1", "" + channels, "T")
                .apply("Conv", attributes, weights(70 * groups, 61, 5), weights(70 * groups)));
    float[] x = noise(1, channels, 100).toFloatArray();
    Session session = open(model);
    float[] y = checkClose(session, model, Tensor.wrap(x, 1, channels, 100)).toFloatArray();

    SessionStream stream = session.stream();
    for (int t = 0; t < 10; t++) {
      Tensor frame = Tensor.wrap(column(x, t, 100), 1, channels, 1);
      assertThat(stream.step(Map.of("x", frame)).get("y").toFloatArray())
          .isEqualTo(column(y, t, 100));
    }
  }

  @ParameterizedTest
  @CsvSource({"Conv, 1, 1", "Conv, 3, 1", "Conv, 3, 2", "ConvTranspose, 4, 2"})
  void imagesAreClose(String operator, int kernel, int stride) {
    Map<String, Attribute> attributes =
        Map.of("pads", Attribute.ints(1, 1, 1, 1), "strides", Attribute.ints(stride, stride));
    Model model =
        model(
            input("N", "130", "H", "W")
                .apply(operator, attributes, weights(130, 130, kernel, kernel)));
    checkClose(open(model), model, noise(1, 2, 130, 13, 15));
  }

  @Test
  void aLoopReportsThePrecisionOfItsBody() {
    Wire w = weights(H, H);
    GraphBuilder body = graph.subgraph("body");
    body.output(body.input(ValueInfo.undeclared("row")).matMul(w), ValueInfo.undeclared("out"));
    Map<String, Attribute> attributes =
        Map.of("body", Attribute.of(body.build()), "num_scan_inputs", Attribute.of(1));
    Model model = model(input("T", "1", "" + H).apply("Scan", attributes));
    checkClose(open(model), model, noise(1, 3, 1, H));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"cosines", "halves", "interleaved", "inverse", "mel", "infinite", "tiny", "small"})
  void someWeightsStayInFloat(String kind) {
    int depth = kind.equals("small") ? 12 : 400;
    int columns = 402;
    float[] w = noise(1, depth, columns).toFloatArray();
    for (int i = 0; i < w.length; i++) {
      int k = i / columns;
      int j = i % columns;
      w[i] =
          (float)
              switch (kind) {
                case "cosines" -> Math.cos(Math.PI / depth * (k + 0.5) * j);
                case "halves" -> wave(k, j % 201, j / 201);
                case "interleaved" -> wave(k, j / 2, j % 2);
                case "inverse" -> wave(j, k % 200, k / 200);
                case "mel" -> Math.max(0, 1 - Math.abs(k - j * j / 402.0) / (2 + j / 40.0));
                case "infinite" -> i == 5 ? Double.POSITIVE_INFINITY : w[i];
                case "tiny" -> 1e-33 * w[i];
                default -> w[i];
              };
    }
    Model model =
        model(input("N", "" + depth).matMul(graph.constant("w", Tensor.wrap(w, depth, columns))));
    checkInFloat(Session.open(model, options()), model, noise(1, 3, depth));
  }

  @Test
  void learnedFiltersOnOneChannelStayInFloat() {
    Model model = model(input("1", "1", "T").apply("Conv", weights(128, 1, 251)));
    checkInFloat(Session.open(model, options()), model, noise(1, 1, 1, 300));
  }

  @Test
  void theJavaKernelsStayInFloatAndSaySo() {
    Model model = model(input("N", "300").matMul(weights(300, 300)));
    Session session = Session.open(model, options().withVectorKernels(false));
    assertThat(session.kernels()).startsWith("scalar; products: float");
    assertThat(Session.open(model).kernels()).doesNotContain("products");
  }

  /** Returns a windowed cosine or sine of a transform of 400 samples. */
  private static double wave(int sample, int bin, int quarterTurns) {
    double angle = 2 * Math.PI * sample / 400;
    return (0.54 - 0.46 * Math.cos(angle)) * Math.cos(angle * bin + quarterTurns * Math.PI / 2);
  }

  private Tensor checkClose(Session session, Model model, Tensor x) {
    Tensor y = run(session, x);
    double[] expected = run(Session.open(model), x).toDoubleArray();
    double[] found = y.toDoubleArray();
    double largest = Arrays.stream(expected).map(Math::abs).max().orElseThrow();
    double error =
        IntStream.range(0, found.length)
            .mapToDouble(i -> Math.abs(found[i] - expected[i]))
            .max()
            .orElseThrow();
    assertThat(error / largest).isStrictlyBetween(0.0, precision == Precision.INT16 ? 5e-4 : 3e-2);
    assertThat(session.kernels()).contains("products: int");
    assertThat(session.profile(Map.of("x", x), 1))
        .anyMatch(node -> node.precision() != Precision.FLOAT)
        .allMatch(node -> node.precision().compareTo(precision) <= 0);
    return y;
  }

  private static void checkInFloat(Session session, Model model, Tensor x) {
    assertThat(run(session, x)).isEqualTo(run(Session.open(model), x));
    assertThat(session.kernels()).contains("products: float");
    assertThat(session.profile(Map.of("x", x), 1))
        .allMatch(node -> node.precision() == Precision.FLOAT);
  }

  /** Opens a model, or skips the test where no kernels gain by integers. */
  private Session open(Model model) {
    Session session = Session.open(model, options());
    assumeTrue(session.kernels().startsWith("native avx"), "integers need the native kernels");
    return session;
  }

  private SessionOptions options() {
    return SessionOptions.defaults().withThreads(1).withPrecision(precision);
  }

  private Wire input(String... dimensions) {
    return graph.input(ValueInfo.tensor("x", ElementType.FLOAT, dimensions));
  }

  private Wire weights(int... shape) {
    return graph.constant("w", noise(0.09, shape));
  }

  private Model model(Wire y) {
    graph.output(y, ValueInfo.undeclared("y"));
    return graph.buildModel();
  }

  private static Tensor run(Session session, Tensor x) {
    return session.run(Map.of("x", x)).get("y");
  }

  private Tensor noise(double bound, int... shape) {
    double[] values = random.doubles(Shapes.size(shape), -bound, bound).toArray();
    return Tensor.wrap(values, shape).cast(ElementType.FLOAT);
  }

  private static Tensor part(Tensor whole, int at, int... shape) {
    return Tensor.wrap(
        Arrays.copyOfRange(whole.toFloatArray(), at, at + Shapes.size(shape)), shape);
  }

  private static float[] column(float[] matrix, int column, int columns) {
    float[] values = new float[matrix.length / columns];
    for (int i = 0; i < values.length; i++) {
      values[i] = matrix[i * columns + column];
    }
    return values;
  }
}
