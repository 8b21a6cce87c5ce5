package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.FLOAT16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Streams a block of a gated DeltaNet: a CausalConvWithState, and then a LinearAttention. */
class PastStatesTest {
  /** Where the two nodes get their first states from. */
  enum Past {
    OMITTED,
    LEARNED,
    FED
  }

  private static final int ROWS = 2;
  private static final int STEPS = 40;

  private final Random random = new Random(1);
  private final GraphBuilder graph = new GraphBuilder("block", 27);
  private final Map<String, Integer> axes = new HashMap<>(Map.of("x", 1, "y", 1));
  private final Map<String, Tensor> inputs = new HashMap<>();
  private ElementType type = FLOAT;

  private Wire weight(int... shape) {
    return graph.constant("w", Feeding.random(random, shape).cast(type));
  }

  private Wire past(Past past, String name, int... shape) {
    if (past != Past.FED) {
      return past == Past.OMITTED ? graph.wire("") : weight(shape);
    }
    inputs.put(name, Feeding.random(random, shape));
    List<String> sizes = new ArrayList<>(List.of("N"));
    for (int axis = 1; axis < shape.length; axis++) {
      sizes.add(String.valueOf(shape[axis]));
    }
    return graph.input(ValueInfo.tensor(name, type, sizes.toArray(String[]::new)));
  }

  /** The function changes the sequence [N,6,T] in front of the block. */
  private Model block(Past past, boolean showsStates, UnaryOperator<Wire> front) {
    inputs.put("x", Feeding.random(random, ROWS, STEPS, 6).cast(type));
    Wire x =
        front.apply(graph.input(ValueInfo.tensor("x", type, "N", "T", "6")).transpose(0, 2, 1));
    List<Wire> conv =
        graph.op(
            "CausalConvWithState",
            Map.of("activation", Attribute.of("silu")),
            2,
            List.of(x, weight(6, 1, 4), weight(6), past(past, "a", ROWS, 6, 3)));
    Wire h = conv.get(0).transpose(0, 2, 1);
    List<Wire> attention =
        graph.op(
            "LinearAttention",
            Map.of("q_num_heads", Attribute.of(4), "kv_num_heads", Attribute.of(2)),
            2,
            List.of(
                h.matMul(weight(6, 12)),
                h.matMul(weight(6, 6)).tanh(),
                h.matMul(weight(6, 10)),
                past(past, "b", ROWS, 2, 3, 5),
                h.matMul(weight(6, 2)).sigmoid().apply("Log"),
                h.matMul(weight(6, 2)).sigmoid()));
    graph.output(attention.get(0), ValueInfo.tensor("y", type, "N", "", "20"));
    if (showsStates) {
      graph.output(conv.get(1), ValueInfo.tensor("c", type, "N", "6", "3"));
      graph.output(attention.get(1), ValueInfo.tensor("d", type, "N", "2", "3", "5"));
      axes.putAll(Map.of("c", Feeding.LAST, "d", Feeding.LAST));
    }
    return graph.buildModel();
  }

  private void checkStreamAndFile(Model model) {
    Session session = Session.open(model);
    Map<String, Tensor> whole = session.run(inputs);
    Feeding.check(session::stream, inputs, whole, axes, 1, 0, 2, 17, 1, 5);
    Feeding.check(Feeding.exposed(model), inputs, whole, axes, 1, 2, 17, 1, 5);
  }

  @ParameterizedTest
  @CsvSource({"OMITTED,false", "OMITTED,true", "LEARNED,false", "FED,true"})
  void chunksEqualTheWhole(Past past, boolean showsStates) {
    checkStreamAndFile(block(past, showsStates, x -> x));
  }

  @Test
  void theyFollowAStrideAndLookAhead() {
    Map<String, Attribute> window =
        Map.of("strides", Attribute.ints(2), "pads", Attribute.ints(2, 2));
    checkStreamAndFile(block(Past.OMITTED, true, x -> x.apply("Conv", window, weight(6, 6, 5))));
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT", "FLOAT16"})
  void streamsInLockStepHaveTheBitsOfTheWhole(ElementType elements) {
    type = elements;
    Session session = Session.open(block(Past.OMITTED, false, x -> x));
    List<Tensor> xs = List.of(inputs.get("x"), Feeding.random(random, ROWS, STEPS, 6).cast(type));
    List<Tensor> wholes = xs.stream().map(x -> session.run(Map.of("x", x)).get("y")).toList();
    List<SessionStream> streams = List.of(session.stream(), session.stream());
    for (int t = 0; t < STEPS; t++) {
      int at = t;
      List<Map<String, Tensor>> results =
          session.stepAll(
              streams, xs.stream().map(x -> Map.of("x", Feeding.cut(x, 1, at, at + 1))).toList());
      for (int i = 0; i < xs.size(); i++) {
        assertThat(results.get(i).get("y")).isEqualTo(Feeding.cut(wholes.get(i), 1, t, t + 1));
      }
    }
    assertThat(streams.get(0).reasonToStepAlone()).isEmpty();
  }

  @Test
  void pairsAreFoundAndWhatTheyLeaveOutIsCarried() {
    Session session = Session.open(block(Past.FED, true, x -> x));
    assertThat(session.statePairs().found()).isEqualTo(Map.of("c", "a", "d", "b"));
    Map<String, Tensor> whole = Map.of("y", session.run(inputs).get("y"));
    Map<String, Tensor> first = new HashMap<>(Map.of("b", inputs.remove("b")));
    Feeding.check(() -> session.stream(Map.of("d", "b"), first), inputs, whole, axes, 1, 2, 17);
    first.put("a", inputs.remove("a"));
    Feeding.check(
        () -> session.stream(Map.of("c", "a", "d", "b"), first), inputs, whole, axes, 1, 0, 2, 17);
  }

  @Test
  void aSequenceThatIsNotCutIntoChunksIsRefused() {
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT16, "1", "T", "4"));
    type = FLOAT16;
    Map<String, Attribute> attributes =
        Map.of(
            "q_num_heads", Attribute.of(1),
            "kv_num_heads", Attribute.of(1),
            "update_rule", Attribute.of("linear"));
    Wire y = graph.op("LinearAttention", attributes, 2, List.of(x, weight(1, 9, 4), x)).get(0);
    graph.output(y, ValueInfo.undeclared("y"));
    assertThatThrownBy(Session.open(graph.buildModel())::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContainingAll("LinearAttention", "positions");
  }

  @Test
  void trainingCarriesTheStatesFromChunkToChunk() {
    Model model = block(Past.OMITTED, false, x -> x);
    Tensor whole = Session.open(model).run(inputs).get("y");
    TrainingOptions options = TrainingOptions.of(Loss.meanSquaredError(), Optimizer.sgd(0.1, 0));
    Trainer trainer = Trainer.of(model, options.withCarriedState());
    for (int t = 0; t < STEPS; t += 10) {
      Map<String, Tensor> chunk = Map.of("x", Feeding.cut(inputs.get("x"), 1, t, t + 10));
      assertThat(trainer.step(chunk, Feeding.cut(whole, 1, t, t + 10))).isLessThan(1e-10);
    }
  }
}
