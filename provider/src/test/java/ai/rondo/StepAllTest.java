package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that are stepped together, against twins that are stepped alone. */
class StepAllTest {
  private static final int H = 19;
  private static final Map<String, String> PAIR = Map.of("next", "state");

  private final Random random = new Random(1);

  private Tensor noise(int... shape) {
    return Tensor.wrap(random.doubles(Shapes.size(shape), -0.5, 0.5).toArray(), shape).cast(FLOAT);
  }

  /** A cell with a declared state [N,H]. It looks up a token [N], and a mode picks its curve. */
  private Model declared(String batch, UnaryOperator<Wire> head) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire token = graph.input(ValueInfo.tensor("token", INT64, batch));
    Wire mode = graph.input(ValueInfo.tensor("mode", INT64));
    Wire state = graph.input(ValueInfo.tensor("state", FLOAT, batch, "" + H));
    Wire sum =
        graph
            .constant("table", noise(10, H))
            .apply("Gather", token)
            .add(state.matMul(graph.constant("w", noise(H, H))));
    Map<String, Attribute> branches = new HashMap<>();
    Map.of("then_branch", "Tanh", "else_branch", "Sigmoid")
        .forEach(
            (name, curve) -> {
              GraphBuilder branch = graph.subgraph(name);
              Wire result = branch.op(curve, sum);
              branch.output(result, ValueInfo.undeclared(result.name()));
              branches.put(name, Attribute.of(branch.build()));
            });
    Wire next =
        mode.apply("Equal", graph.constant("zero", Tensor.zeros(INT64))).apply("If", branches);
    graph.output(head.apply(next), ValueInfo.undeclared("y"));
    graph.output(next, ValueInfo.undeclared("next"));
    return graph.buildModel();
  }

  private Model declared() {
    return declared("N", next -> next.transpose(1, 0));
  }

  private static Map<String, Tensor> token(long token, long mode) {
    return Map.of("token", Tensor.of(new long[] {token}, 1), "mode", Tensor.of(new long[] {mode}));
  }

  /** A causal convolution over x [N,3,T], and then a recurrent layer. */
  private Model hidden(String cell, int gates) {
    GraphBuilder graph = new GraphBuilder("g", 17);
    Wire features =
        graph
            .input(ValueInfo.tensor("x", FLOAT, "N", "3", "T"))
            .apply(
                "Conv", Map.of("pads", Attribute.ints(2, 0)), graph.constant("k", noise(5, 3, 3)))
            .transpose(2, 0, 1);
    Wire y =
        features.apply(
            cell,
            graph.constant("w", noise(1, gates * H, 5)),
            graph.constant("r", noise(1, gates * H, H)));
    graph.output(y, ValueInfo.undeclared("y"));
    return graph.buildModel();
  }

  /** Steps random sets of streams, which come, go, are reset and are restored. */
  private List<SessionStream> churn(
      Session session, Supplier<SessionStream> open, IntFunction<Map<String, Tensor>> frame) {
    List<SessionStream> streams = new ArrayList<>(Stream.generate(open).limit(90).toList());
    List<SessionStream> twins = new ArrayList<>(Stream.generate(open).limit(90).toList());
    List<Integer> order = new ArrayList<>(IntStream.range(0, 90).boxed().toList());
    for (int round = 0; round <= 12; round++) {
      Collections.shuffle(order, random);
      int changed = order.get(0);
      if (round % 3 == 0) {
        streams.get(changed).reset();
        twins.get(changed).reset();
      } else if (round % 3 == 1) {
        streams.set(changed, open.get());
        streams.get(changed).restore(twins.get(changed).snapshot());
      }
      List<Integer> chosen = order.subList(0, round % 4 == 0 ? 90 : random.nextInt(90));
      List<Map<String, Tensor>> inputs = chosen.stream().map(frame::apply).toList();
      List<Map<String, Tensor>> expected = new ArrayList<>();
      chosen.forEach(i -> expected.add(twins.get(i).step(inputs.get(expected.size()))));
      List<SessionStream> set = chosen.stream().map(streams::get).toList();
      if (round % 2 == 0) {
        assertThat(session.stepAll(set, inputs)).isEqualTo(expected);
      } else {
        List<Map<String, Tensor>> buffers =
            expected.stream()
                .map(outputs -> Map.of("y", Tensor.zeros(FLOAT, outputs.get("y").shape())))
                .toList();
        session.stepAll(set, inputs, buffers);
        assertThat(buffers.stream().map(outputs -> outputs.get("y")))
            .containsExactlyElementsOf(expected.stream().map(outputs -> outputs.get("y")).toList());
      }
    }
    order.forEach(i -> assertThat(streams.get(i).snapshot()).isEqualTo(twins.get(i).snapshot()));
    return streams;
  }

  @Test
  void declaredStatesAreGroupedByTheValueOfAnInputWithoutABatchAxis() {
    Session session = Session.open(declared());
    assertThat(churn(session, () -> session.stream(PAIR), i -> token(random.nextInt(10), i % 2)))
        .map(SessionStream::reasonToStepAlone)
        .containsOnly(Optional.empty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM"})
  void hiddenStatesAndPastFramesAreGroupedByShape(String cell) {
    Session session = Session.open(hidden(cell, Map.of("RNN", 1, "GRU", 3, "LSTM", 4).get(cell)));
    assertThat(churn(session, session::stream, i -> Map.of("x", noise(1 + i % 2, 3, 1 + i % 3))))
        .map(SessionStream::reasonToStepAlone)
        .containsOnly(Optional.empty());
  }

  @Test
  void aFixedBatchIsSteppedTogether() {
    Session session = Session.open(declared("1", next -> next.apply("Neg")));
    assertThat(churn(session, () -> session.stream(PAIR), i -> token(random.nextInt(10), 0)))
        .map(SessionStream::reasonToStepAlone)
        .containsOnly(Optional.empty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"ReduceMax", "Size"})
  void aNodeThatMixesRowsSeesOnlyItsOwnStream(String operator) {
    Map<String, Attribute> toFloat = Map.of("to", Attribute.of(FLOAT.onnxCode()));
    Session session =
        Session.open(declared("N", next -> next.div(next.apply(operator).apply("Cast", toFloat))));
    List<SessionStream> streams =
        churn(session, () -> session.stream(PAIR), i -> token(random.nextInt(10), 0));
    assertThat(streams).map(SessionStream::reasonToStepAlone).containsOnly(Optional.empty());
  }

  @Test
  void aBadStreamIsNamedAndNothingChanges() {
    Session session = Session.open(declared());
    List<SessionStream> streams = Stream.generate(() -> session.stream(PAIR)).limit(9).toList();
    List<Map<String, Tensor>> good = IntStream.range(0, 9).mapToObj(i -> token(i, i / 5)).toList();
    session.stepAll(streams, good);
    List<byte[]> before = streams.stream().map(SessionStream::snapshot).toList();
    List<Map<String, Tensor>> buffers =
        Stream.generate(() -> Map.of("y", Tensor.zeros(FLOAT, H, 1))).limit(9).toList();
    SessionStream stranger = Session.open(declared()).stream(PAIR);
    Map<String, Runnable> calls =
        Map.of(
            "stream 3: Gather",
            () -> session.stepAll(streams, with(good, 3, token(10, 0)), buffers),
            "stream 8: input \"token\" is missing",
            () -> session.stepAll(streams, with(good, 8, Map.of()), buffers),
            "stream 1: input \"token\" is float[1]",
            () ->
                session.stepAll(streams, with(good, 1, Map.of("token", noise(1), "mode", noise()))),
            "stream 7: the buffer for output \"y\" is float[2]",
            () -> session.stepAll(streams, good, with(buffers, 7, Map.of("y", noise(2)))),
            "stream 6: it is also stream 2",
            () -> session.stepAll(with(streams, 6, streams.get(2)), good),
            "stream 4: it belongs to another session",
            () -> session.stepAll(with(streams, 4, stranger), good),
            "there are 2 maps of inputs, expected one for each of the 9 streams",
            () -> session.stepAll(streams, good.subList(0, 2)));
    calls.forEach(
        (message, call) ->
            assertThatThrownBy(call::run)
                .isInstanceOf(InvalidDataException.class)
                .hasMessageStartingWith(message));
    assertThat(streams).map(SessionStream::snapshot).containsExactlyElementsOf(before);
    assertThat(buffers).containsOnly(Map.of("y", Tensor.zeros(FLOAT, H, 1)));
    Map<String, Tensor> expected = streams.get(3).copy().step(good.get(3));
    assertThat(session.stepAll(streams, good).get(3)).isEqualTo(expected);
  }

  private static <T> List<T> with(List<T> list, int index, T item) {
    List<T> changed = new ArrayList<>(list);
    changed.set(index, item);
    return changed;
  }

  /** Scalar kernels allocate nothing even before they are compiled. */
  @Test
  void groupsOfEverySizeAllocateNothingOnceWarm() {
    Session session =
        Session.open(
            hidden("LSTM", 4), SessionOptions.defaults().withThreads(1).withVectorKernels(false));
    int count = 70;
    List<SessionStream> streams = Stream.generate(session::stream).limit(count).toList();
    List<Map<String, Tensor>> inputs = Collections.nCopies(count, Map.of("x", noise(1, 3, 1)));
    List<Map<String, Tensor>> buffers =
        Stream.generate(() -> Map.of("y", Tensor.zeros(FLOAT, 1, 1, 1, H))).limit(count).toList();
    List<Runnable> calls = new ArrayList<>();
    for (int size = 0; size <= count; size++) {
      List<SessionStream> set = streams.subList(0, size);
      List<Map<String, Tensor>> in = inputs.subList(0, size);
      List<Map<String, Tensor>> out = buffers.subList(0, size);
      calls.add(() -> session.stepAll(set, in, out));
    }
    for (int i = 0; i < 3; i++) {
      calls.get(count).run();
    }
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int size = 0; size <= count; size++) {
      calls.get(size).run();
    }
    // The JVM itself takes a little now and then, and one recording would take far more.
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(16L * count);
  }

  @Test
  void aBatchThatIsOverALimitIsSplit() {
    Limits limits = Limits.defaults().withMaxTensorElements(5 * H);
    Session session = Session.open(declared(), SessionOptions.defaults().withLimits(limits));
    assertThat(churn(session, () -> session.stream(PAIR), i -> token(random.nextInt(10), 0)))
        .map(SessionStream::reasonToStepAlone)
        .containsOnly(Optional.empty());
  }

  @Test
  void threadsShareASession() {
    Session session = Session.open(declared());
    IntStream.range(0, 4)
        .parallel()
        .forEach(
            thread ->
                new StepAllTest()
                    .churn(session, () -> session.stream(PAIR), i -> token(i % 10, 0)));
  }
}
