package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link Session#stepAll} does where streams differ, and what its first call costs. */
class LockstepTest {
  private static final int H = 24;
  private static final Map<String, String> PAIR = Map.of("next", "state");

  private final Random random = new Random(1);

  private Tensor noise(double size, int... shape) {
    return Tensor.wrap(random.doubles(Shapes.size(shape), -size, size).toArray(), shape)
        .cast(FLOAT);
  }

  private Tensor bytes(int... shape) {
    return noise(60, shape).cast(ElementType.INT8);
  }

  /** A model of x [steps, 1, H] and a state [1, 1, H]. */
  private static Session open(GraphBuilder graph, int steps, BinaryOperator<Wire> cell) {
    return Session.open(model(graph, steps, cell));
  }

  private static Model model(GraphBuilder graph, int steps, BinaryOperator<Wire> cell) {
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "" + steps, "1", "" + H));
    graph.output(
        cell.apply(x, graph.input(ValueInfo.tensor("state", FLOAT, "1", "1", "" + H))),
        ValueInfo.undeclared("next"));
    return graph.buildModel();
  }

  /** Steps streams of very different loudness against twins, and returns why they ran alone. */
  private Optional<String> compare(Session session, int steps) {
    List<SessionStream> streams =
        Stream.generate(() -> session.streamWindows(PAIR, Map.of())).limit(13).toList();
    List<SessionStream> twins = streams.stream().map(SessionStream::copy).toList();
    for (int round = 0; round < 3; round++) {
      List<Map<String, Tensor>> inputs = new ArrayList<>();
      List<Map<String, Tensor>> expected = new ArrayList<>();
      for (SessionStream twin : twins) {
        inputs.add(Map.of("x", noise(Math.pow(2, random.nextInt(8) - 5), steps, 1, H)));
        expected.add(twin.step(inputs.get(expected.size())));
      }
      assertThat(session.stepAll(streams, inputs)).isEqualTo(expected);
    }
    return streams.get(0).reasonToStepAlone();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void eachStreamOfAQuantisedLstmHasItsOwnRange(int steps) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire w = graph.constant("w", bytes(1, H, 4 * H));
    Wire scale = graph.constant("scale", Tensor.of(new float[] {0.01f}, 1));
    Wire zero = graph.constant("zero", Tensor.zeros(ElementType.INT8, 1));
    Wire none = graph.wire("");
    Session session =
        open(
            graph,
            steps,
            (x, h) ->
                graph
                    .op(
                        "com.microsoft::DynamicQuantizeLSTM",
                        Map.of("hidden_size", Attribute.of(H)),
                        2,
                        List.of(x, w, w, none, none, h, none, none, scale, zero, scale, zero))
                    .get(1));

    assertThat(compare(session, steps)).isEmpty();
  }

  @Test
  void eachStreamOfAQuantisedProductHasItsOwnRange() {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire w = graph.constant("w", bytes(H, H));
    Wire scale = graph.constant("scale", Tensor.of(new float[] {0.01f}));
    Session session =
        open(
            graph,
            3,
            (x, h) ->
                x.add(h)
                    .apply("com.microsoft::DynamicQuantizeMatMul", w, scale)
                    .apply("ReduceMean", Map.of("axes", Attribute.ints(0))));

    assertThat(compare(session, 3)).isEmpty();
  }

  @Test
  void streamsWhoseDataChooseDifferentBranchesRunAlone() {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Session session =
        open(
            graph,
            1,
            (x, h) -> {
              Map<String, Attribute> branches = new HashMap<>();
              Map.of("then_branch", "Tanh", "else_branch", "Sigmoid")
                  .forEach(
                      (name, curve) -> {
                        GraphBuilder branch = graph.subgraph(name);
                        Wire result = branch.op(curve, x).add(branch.wire("state"));
                        branch.output(result, ValueInfo.undeclared(result.name()));
                        branches.put(name, Attribute.of(branch.build()));
                      });
              return x.apply("ReduceMax")
                  .apply("Greater", graph.constant("loud", Tensor.of(new float[] {0.3f})))
                  .apply("If", branches);
            });

    assertThat(compare(session, 1).orElseThrow()).contains("If", "differ");
  }

  /** Avoids the vector kernels, which allocate every vector until the JVM has compiled them. */
  private Session chain(int layers) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Model model =
        model(
            graph,
            1,
            (x, h) -> {
              Wire y = x.add(h);
              for (int i = 0; i < layers; i++) {
                y = y.matMul(graph.constant("w" + i, noise(0.3, H, H))).tanh().add(x);
              }
              return y;
            });
    boolean isNative = Session.open(model).kernels().startsWith("native");
    return Session.open(model, SessionOptions.defaults().withVectorKernels(isNative));
  }

  private long bytesOfTheFirstStepAll(Session session, boolean warmsUp) {
    Map<String, Tensor> frame = Map.of("x", noise(1, 1, 1, H));
    List<SessionStream> streams = Stream.generate(() -> session.stream(PAIR)).limit(16).toList();
    streams.forEach(stream -> stream.step(frame));
    if (warmsUp) {
      streams.get(0).warmUp(frame, Duration.ofSeconds(1));
    }
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    session.stepAll(streams, Collections.nCopies(streams.size(), frame));
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  @Test
  void theFirstStepAllIsLinearInTheNodes() {
    bytesOfTheFirstStepAll(chain(2), false);

    assertThat(bytesOfTheFirstStepAll(chain(500), false))
        .isLessThan(12 * bytesOfTheFirstStepAll(chain(50), false));
  }

  @Test
  void aWarmUpRecordsTheBatches() {
    assertThat(bytesOfTheFirstStepAll(chain(50), true))
        .isLessThan(bytesOfTheFirstStepAll(chain(50), false) / 10);
  }
}
