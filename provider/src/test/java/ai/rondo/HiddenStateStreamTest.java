package ai.rondo;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT32;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams over models that expose no state. */
class HiddenStateStreamTest {
  private static final int STEPS = 11;
  private static final int BATCH = 2;
  private static final int SIZE = 4;

  private final SplittableRandom random = new SplittableRandom(3);
  private GraphBuilder builder = new GraphBuilder("net", 17);

  private Tensor random(int... shape) {
    return Tensor.of(random.doubles(Shapes.size(shape), -0.7, 0.7).toArray(), shape).cast(FLOAT);
  }

  private Wire weights(int... shape) {
    return builder.constant("w", random(shape));
  }

  private Wire start(int opset) {
    builder = new GraphBuilder("net", opset);
    return builder.input(ValueInfo.tensor("x", FLOAT, "T", "N", "4"));
  }

  /**
   * Adds a node; the extra operands start at sequence_lens. Returns Y and the first final state.
   */
  private List<Wire> recurrent(
      String operator, Map<String, Attribute> attributes, Wire x, Wire... extra) {
    int directions = Attribute.of("bidirectional").equals(attributes.get("direction")) ? 2 : 1;
    int rows = SIZE * Map.of("RNN", 1, "GRU", 3, "LSTM", 4, "ai.rondo::SRU", 3).get(operator);
    List<Wire> operands = new ArrayList<>(List.of(x, weights(directions, rows, SIZE)));
    operands.addAll(
        operator.endsWith("SRU")
            ? List.of(weights(1, 2 * SIZE))
            : List.of(weights(directions, rows, SIZE), builder.wire("")));
    operands.addAll(List.of(extra));
    return builder.op(operator, attributes, 2, operands);
  }

  private Wire layer(String operator, Wire x, Wire... extra) {
    return recurrent(operator, Map.of(), x, extra).get(0).squeeze(1);
  }

  private Model finish(Wire y) {
    builder.output(y, ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  private static Tensor chunk(Tensor sequence, int from, int to) {
    int[] shape = sequence.shape();
    int frame = sequence.size() / shape[0];
    shape[0] = to - from;
    return Tensor.of(Arrays.copyOfRange(sequence.toFloatArray(), from * frame, to * frame), shape);
  }

  private static float[] y(Map<String, Tensor> outputs) {
    return Objects.requireNonNull(outputs.get("y")).toFloatArray();
  }

  private void assertChunksMatchWhole(Model model) {
    Session session = Session.open(model);
    Tensor x = random(STEPS, BATCH, SIZE);
    Tensor whole = Objects.requireNonNull(session.run(Map.of("x", x)).get("y"));
    SessionStream stream = session.stream();
    for (int most = 1; most <= STEPS; most++) {
      stream.reset();
      for (int from = 0, to; from < STEPS; from = to) {
        to = Math.min(from + random.nextInt(most + 1), STEPS);
        Map<String, Tensor> outputs = stream.step(Map.of("x", chunk(x, from, to)));
        assertThat(outputs).containsOnlyKeys("y");
        assertThat(y(outputs))
            .containsExactly(chunk(whole, from, to).toFloatArray(), within(1e-5f));
        byte[] snapshot = stream.snapshot();
        stream = session.stream();
        stream.restore(snapshot);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"RNN,7", "GRU,11", "LSTM,14", "LSTM,22", "ai.rondo::SRU,17"})
  void chunksOfAnySizeMatchTheWhole(String operator, int opset) {
    Wire first = layer(operator, start(opset).matMul(weights(SIZE, SIZE)));
    assertChunksMatchWhole(
        finish(
            layer(operator, first).add(first).apply("Softmax", Map.of("axis", Attribute.of(2)))));
  }

  @Test
  void batchFirstNodesStream() {
    Wire y =
        recurrent("LSTM", Map.of("layout", Attribute.of(1)), start(17).transpose(1, 0, 2)).get(0);
    assertChunksMatchWhole(finish(y.squeeze(2).transpose(1, 0, 2)));
  }

  @Test
  void startsFromTheNodesOwnInitialState() {
    assertChunksMatchWhole(
        finish(
            layer("LSTM", start(17), builder.wire(""), builder.wire(""), weights(1, BATCH, SIZE))));
  }

  @Test
  void aRowWithoutStepsKeepsItsState() {
    Wire x = start(17);
    Session session =
        Session.open(
            finish(
                recurrent(
                        "GRU", Map.of(), x, builder.input(ValueInfo.tensor("lengths", INT32, "N")))
                    .get(1)));
    Tensor sequence = random(6, BATCH, SIZE);
    SessionStream stream = session.stream();
    stream.step(Map.of("x", chunk(sequence, 0, 3), "lengths", Tensor.of(new int[] {3, 2}, 2)));
    assertThat(
            y(
                stream.step(
                    Map.of("x", chunk(sequence, 3, 6), "lengths", Tensor.of(new int[] {3, 0}, 2)))))
        .containsExactly(
            y(session.run(Map.of("x", sequence, "lengths", Tensor.of(new int[] {6, 2}, 2)))),
            within(1e-5f));
  }

  @Test
  void anExposedModelTakesItsStatesAsInputs() {
    Wire lastStep =
        layer("LSTM", start(17))
            .apply("Gather", builder.constant("last", Tensor.of(new long[] {-1})));
    Model model = finish(lastStep.matMul(weights(SIZE, 3)));
    Session exposed = Session.open(StateExposer.expose(model));
    assertThat(exposed.inputs())
        .map(ValueInfo::toString)
        .containsExactly(
            "x: float[T,N,4]",
            "state_h_0: float[1,state_batch,4]",
            "state_c_0: float[1,state_batch,4]");
    SessionStream stream =
        exposed.stream(Map.of("state_h_0_out", "state_h_0", "state_c_0_out", "state_c_0"));
    Tensor x = random(STEPS, BATCH, SIZE);
    stream.step(Map.of("x", chunk(x, 0, 4)));
    assertThat(y(stream.step(Map.of("x", chunk(x, 4, STEPS)))))
        .containsExactly(y(Session.open(model).run(Map.of("x", x))), within(1e-5f));
  }

  private Wire sumFromTheEnd(Wire x, long axis) {
    return x.apply("CumSum", Map.of("reverse", Attribute.of(1)), builder.ints(axis));
  }

  private void refuses(String operator, String reason, UnaryOperator<Wire> network) {
    Session session = Session.open(finish(network.apply(start(17))));
    assertThatThrownBy(session::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll(operator + " (output", reason);
  }

  @ParameterizedTest
  @ValueSource(strings = {"reverse", "bidirectional"})
  void refusesToLookAhead(String direction) {
    Map<String, Attribute> attributes = Map.of("direction", Attribute.of(direction));
    refuses("GRU", direction, x -> recurrent("GRU", attributes, layer("LSTM", x)).get(0));
    Wire x = start(17);
    Wire h = builder.input(ValueInfo.tensor("h", FLOAT, "D", "N", "4"));
    Session paired =
        Session.open(finish(recurrent("GRU", attributes, x, builder.wire(""), h).get(1)));
    assertThatThrownBy(() -> paired.stream(Map.of("y", "h")))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("GRU", direction);
  }

  @Test
  void aBidirectionalNodeOverAnotherAxisStreams() {
    Wire across =
        recurrent(
                "GRU",
                Map.of("direction", Attribute.of("bidirectional")),
                layer("GRU", start(17)).transpose(1, 0, 2))
            .get(0);
    assertChunksMatchWhole(finish(across.transpose(2, 0, 1, 3)));
  }

  @Test
  void refusesOperatorsThatMixSteps() {
    refuses(
        "ReduceMean",
        "mixes",
        x -> layer("GRU", x.sub(x.apply("ReduceMean", Map.of("axes", Attribute.ints(0))))));
    refuses("Softmax", "mixes", x -> layer("GRU", x).transpose(1, 2, 0).apply("Softmax"));
    refuses("CumSum", "mixes", x -> sumFromTheEnd(layer("GRU", x), 0));
    refuses(
        "Slice",
        "mixes",
        x ->
            layer(
                "GRU",
                x.apply(
                    "Slice",
                    builder.ints(-1),
                    builder.ints(-99),
                    builder.ints(0),
                    builder.ints(-1))));
    refuses("Gather", "mixes", x -> layer("GRU", x.apply("Gather", builder.ints(1, 0))));
    refuses("Add", "mixes", x -> layer("GRU", x.add(weights(STEPS, 1, SIZE))));
    refuses(
        "MatMul", "mixes", x -> layer("GRU", x).transpose(1, 0, 2).matMul(x.transpose(1, 2, 0)));
    refuses("Mul", "mixes", x -> x.mul(recurrent("GRU", Map.of(), x).get(1)));
    refuses(
        "RNN",
        "whole sequence",
        x -> layer("RNN", x, builder.wire(""), recurrent("GRU", Map.of(), x).get(1)));
  }

  @Test
  void followsTimeThroughReshape() {
    UnaryOperator<Wire> asExported =
        x -> recurrent("GRU", Map.of(), x).get(0).transpose(0, 2, 1, 3).reshape(0, 0, -1);
    assertChunksMatchWhole(
        finish(
            asExported
                .apply(asExported.apply(start(17)))
                .reshape(-1, SIZE)
                .matMul(weights(SIZE, SIZE))
                .reshape(-1, BATCH, SIZE)));
    refuses("CumSum", "mixes", x -> sumFromTheEnd(asExported.apply(x), 0));
    refuses("CumSum", "mixes", x -> sumFromTheEnd(asExported.apply(x).reshape(-1, SIZE), 0));
    refuses(
        "CumSum",
        "mixes",
        x -> sumFromTheEnd(layer("GRU", x).transpose(1, 0, 2).reshape(BATCH, 0, -1), 1));
  }

  @Test
  void aModelForOneFrameMayReshapeTimeAway() {
    builder = new GraphBuilder("frame", 17);
    Wire x = builder.input(ValueInfo.tensor("x", FLOAT, "1", "N", "4"));
    Session session = Session.open(finish(layer("GRU", layer("GRU", x).reshape(1, -1, SIZE))));
    Map<String, Tensor> inputs = Map.of("x", random(1, BATCH, SIZE));
    assertThat(y(session.stream().step(inputs)))
        .containsExactly(y(session.run(inputs)), within(1e-5f));
  }

  @Test
  void aPointwiseConvolutionStreams() {
    Model model =
        finish(
            layer(
                "GRU",
                start(17)
                    .transpose(1, 2, 0)
                    .apply("Conv", weights(SIZE, SIZE, 1))
                    .transpose(2, 0, 1)));
    Session session = Session.open(model);
    Map<String, Tensor> inputs = Map.of("x", random(3, BATCH, SIZE));
    assertThat(y(session.stream().step(inputs)))
        .containsExactly(y(session.run(inputs)), within(1e-5f));
  }

  @Test
  void refusesARecurrentNodeInsideALoop() {
    refuses(
        "GRU",
        "inside Loop",
        x -> {
          GraphBuilder outer = builder;
          builder = outer.subgraph("body");
          builder.input(ValueInfo.tensor("i", INT64));
          builder.output(
              builder.input(ValueInfo.tensor("go", BOOL)), ValueInfo.undeclared("again"));
          builder.output(
              layer("GRU", builder.input(ValueInfo.undeclared("value"))),
              ValueInfo.undeclared("next"));
          Attribute body = Attribute.of(builder.build());
          builder = outer;
          return builder.op("Loop", Map.of("body", body), builder.ints(2), builder.wire(""), x);
        });
  }

  @Test
  void refusesAModelWithNothingToCarry() {
    assertThatThrownBy(Session.open(finish(start(17).tanh()))::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("pairs");
  }
}
