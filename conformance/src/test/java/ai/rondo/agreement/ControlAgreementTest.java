package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Limits;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.InvalidModelException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RunCancelledException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Loop, Scan and the sequence operators at every version, against onnxruntime where it can run
 * them.
 */
class ControlAgreementTest {
  private static final Tensor X = Agreement.random(FLOAT, 1, 5, 3);

  private static IntStream opsets(String operator) {
    return Schemas.versions(operator).stream()
        .mapToInt(schema -> Math.max(schema.version(), Schemas.MIN_OPSET));
  }

  private static Wire input(GraphBuilder builder, String name, ElementType type) {
    return builder.input(ValueInfo.of(name, new ValueType.OfTensor(type, null)));
  }

  private static void outputs(GraphBuilder builder, Wire... wires) {
    for (Wire wire : wires) {
      Wire copy = builder.op("Identity", wire);
      builder.output(copy, ValueInfo.undeclared(copy.name()));
    }
  }

  private static Model finish(GraphBuilder builder, List<Wire> wires) {
    outputs(builder, wires.toArray(new Wire[0]));
    return builder.buildModel();
  }

  private static Tensor scalar(long value) {
    return Tensor.of(new long[] {value});
  }

  /** Swaps two carried values, adds a captured row to one, and goes on while i is below "stop". */
  private static Model loop(int opset) {
    GraphBuilder builder = new GraphBuilder("loop", opset);
    Wire trips = input(builder, "trips", INT64);
    Wire stop = input(builder, "stop", FLOAT);
    Wire x = input(builder, "x", FLOAT);
    GraphBuilder body = builder.subgraph("body");
    Wire i = body.input(ValueInfo.tensor("i", INT64));
    body.input(ValueInfo.tensor("go", BOOL));
    Wire a = input(body, "a", FLOAT);
    Wire b = input(body, "b", FLOAT);
    Wire step = i.apply("Cast", Map.of("to", Attribute.of(FLOAT.onnxCode())));
    outputs(body, step.apply("Less", stop), b, a.add(x).tanh());
    body.output(a.mul(step), ValueInfo.tensor("scanned", FLOAT, "5", "3"));
    Wire go = builder.constant("true", Tensor.of(new boolean[] {true}));
    return finish(
        builder,
        builder.op(
            "Loop",
            Map.of("body", Attribute.of(body.build())),
            3,
            List.of(trips, go, x, x.tanh())));
  }

  private static Map<String, Tensor> loopInputs(long trips, float stop) {
    return Map.of("trips", scalar(trips), "stop", Tensor.of(new float[] {stop}), "x", X);
  }

  @Test
  void loopsAgree() {
    opsets("Loop")
        .forEach(
            opset -> {
              Agreement.assertAgrees(loop(opset), loopInputs(11, 99));
              Agreement.assertAgrees(loop(opset), loopInputs(Long.MAX_VALUE, 5));
              Agreement.assertAgrees(loop(opset), loopInputs(0, 5));
            });
  }

  @Test
  void oneSessionTakesAnyTripCount() {
    Session session = Session.open(loop(17));
    for (int trips : new int[] {3, 40, 0, 40, 1, 41}) {
      assertThat(session.run(loopInputs(trips, 99)))
          .isEqualTo(Session.open(loop(17)).run(loopInputs(trips, 99)));
    }
  }

  @Test
  void loopsHonourTheLimits() {
    Session limited =
        Session.open(
            loop(17),
            SessionOptions.defaults().withLimits(Limits.defaults().withMaxLoopIterations(10)));
    assertThat(limited.run(loopInputs(10, 99))).hasSize(3);
    assertThatThrownBy(() -> limited.run(loopInputs(11, 99)))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("10 loop iterations");
    Map<String, Tensor> endless = loopInputs(Long.MAX_VALUE, Float.POSITIVE_INFINITY);
    assertThatThrownBy(
            () ->
                Session.open(loop(17))
                    .run(endless, RunOptions.defaults().withTimeout(Duration.ofMillis(20))))
        .isInstanceOf(RunCancelledException.class);
    Session small =
        Session.open(
            loop(17),
            SessionOptions.defaults().withLimits(Limits.defaults().withMaxRunBytes(10_000)));
    assertThatThrownBy(() -> small.run(endless))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("maxRunBytes");
  }

  private static Model scan(int opset, Map<String, Attribute> attributes) {
    GraphBuilder builder = new GraphBuilder("scan", opset);
    List<Wire> operands = new ArrayList<>();
    if (opset == 8) {
      operands.add(input(builder, "lengths", INT64));
    }
    Stream.of("h", "x", "z").forEach(name -> operands.add(input(builder, name, FLOAT)));
    GraphBuilder body = builder.subgraph("body");
    Wire next =
        input(body, "state", FLOAT).mul(input(body, "xt", FLOAT)).add(input(body, "zt", FLOAT));
    body.output(next, ValueInfo.tensor("next", FLOAT, "5", "3"));
    body.output(next.tanh(), ValueInfo.tensor("yt", FLOAT, "5", "3"));
    Map<String, Attribute> all = new HashMap<>(attributes);
    all.put("body", Attribute.of(body.build()));
    all.put("num_scan_inputs", Attribute.of(2));
    return finish(builder, builder.op("Scan", all, 2, operands));
  }

  private static Map<String, Tensor> scanInputs(int steps, int otherSteps) {
    return Map.of(
        "h",
        X,
        "x",
        Agreement.random(FLOAT, 2, steps, 5, 3),
        "z",
        Agreement.random(FLOAT, 3, 5, otherSteps, 3));
  }

  private static Model turnedScan(int opset) {
    return scan(
        opset,
        Map.of(
            "scan_input_axes",
            Attribute.ints(0, 1),
            "scan_input_directions",
            Attribute.ints(0, 1),
            "scan_output_axes",
            Attribute.ints(opset < 11 ? 2 : -1),
            "scan_output_directions",
            Attribute.ints(1)));
  }

  @Test
  void scansAgree() {
    opsets("Scan")
        .filter(opset -> opset > 8)
        .forEach(opset -> Agreement.assertAgrees(turnedScan(opset), scanInputs(4, 4)));
    Tensor x = Agreement.random(FLOAT, 2, 3, 4, 5, 3);
    Map<String, Tensor> inputs =
        Map.of(
            "lengths",
            Tensor.of(new long[] {4, 1, 3}, 3),
            "h",
            Agreement.random(FLOAT, 1, 3, 5, 3),
            "x",
            x,
            "z",
            x);
    Agreement.assertAgrees(scan(8, Map.of("directions", Attribute.ints(1, 0))), inputs);
  }

  @Test
  void aScanOfNoStepsKeepsItsStateAndShapes() {
    assertThat(Session.open(turnedScan(17)).run(scanInputs(0, 0)).values())
        .containsExactly(X, Tensor.zeros(FLOAT, 5, 3, 0));
  }

  @Test
  void scansRefuseWhatDoesNotFit() {
    assertThatThrownBy(() -> Session.open(turnedScan(17)).run(scanInputs(4, 3)))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("3 steps, expected 4");
    assertThatThrownBy(() -> Session.open(scan(17, Map.of("scan_input_axes", Attribute.ints(0)))))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("scan_input_axes");
  }

  private static Model sequences(int opset) {
    GraphBuilder builder = new GraphBuilder("sequences", opset);
    Wire x = input(builder, "x", FLOAT);
    Wire at = input(builder, "at", INT64);
    Wire parts = x.apply("SplitToSequence", input(builder, "split", INT64));
    Wire columns =
        x.apply("SplitToSequence", Map.of("axis", Attribute.of(-1), "keepdims", Attribute.of(0)));
    Wire one = builder.op("SequenceEmpty").apply("SequenceInsert", x);
    Map<String, Attribute> stack = Map.of("axis", Attribute.of(1), "new_axis", Attribute.of(1));
    return finish(
        builder,
        List.of(
            parts.apply("SequenceAt", at),
            parts.apply("SequenceLength"),
            parts
                .apply("SequenceInsert", x, at)
                .apply("ConcatFromSequence", Map.of("axis", Attribute.of(0))),
            columns.apply("ConcatFromSequence", stack),
            x.apply("SequenceConstruct", x.tanh()).apply("ConcatFromSequence", stack),
            one.apply("SequenceInsert", x.tanh())
                .apply("SequenceInsert", x)
                .apply("ConcatFromSequence", stack)));
  }

  @Test
  void sequencesAgree() {
    opsets("SplitToSequence")
        .forEach(
            opset -> {
              Agreement.assertAgrees(
                  sequences(opset), Map.of("x", X, "at", scalar(-1), "split", scalar(2)));
              Agreement.assertAgrees(
                  sequences(opset),
                  Map.of("x", X, "at", scalar(1), "split", Tensor.of(new long[] {1, 4}, 2)));
            });
    assertThatThrownBy(
            () ->
                Session.open(sequences(17))
                    .run(Map.of("x", X, "at", scalar(4), "split", scalar(2))))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("index 4");
  }

  /** Copying the list on each append would take minutes. */
  @Test
  @Timeout(30)
  void aLoopBuildsASequenceInLinearTime() {
    GraphBuilder builder = new GraphBuilder("append", 17);
    GraphBuilder body = builder.subgraph("body");
    Wire i = body.input(ValueInfo.tensor("i", INT64));
    outputs(
        body,
        body.input(ValueInfo.tensor("go", BOOL)),
        body.input(ValueInfo.undeclared("list")).apply("SequenceInsert", i));
    Wire empty = builder.op("SequenceEmpty", Map.of("dtype", Attribute.of(INT64.onnxCode())));
    Wire list =
        builder.op(
            "Loop",
            Map.of("body", Attribute.of(body.build())),
            input(builder, "trips", INT64),
            builder.wire(""),
            empty);
    Session session =
        Session.open(
            finish(
                builder, List.of(list.apply("SequenceAt", builder.constant("last", scalar(-1))))));
    assertThat(session.run(Map.of("trips", scalar(400_000))).values())
        .containsExactly(scalar(399_999));
  }
}
