package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatePairsTest {
  private final GraphBuilder graph = new GraphBuilder("pairs", 17);

  private Wire input(String name, String... shape) {
    return graph.input(ValueInfo.tensor(name, FLOAT, shape));
  }

  private void output(Wire value, String name, String... shape) {
    graph.output(value, ValueInfo.tensor(name, FLOAT, shape));
  }

  private StatePairs pairs() {
    return Session.open(graph.buildModel()).statePairs();
  }

  /** An LSTM whose states come before its data, and whose ports are only lettered. */
  private StatePairs lstm(String direction) {
    Wire c = input("a", "1", "N", "2");
    Wire h = input("b", "N", "2");
    Wire weights = graph.constant("w", Tensor.zeros(FLOAT, 1, 8, 2));
    Wire none = graph.wire("");
    List<Wire> results =
        graph.op(
            "LSTM",
            Map.of("hidden_size", Attribute.of(2), "direction", Attribute.of(direction)),
            3,
            List.of(input("d", "1", "N", "2"), weights, weights, none, none, h.unsqueeze(0), c));
    output(results.get(1).squeeze(0), "p", "N", "2");
    output(results.get(0).squeeze(1), "q", "1", "N", "2");
    output(results.get(2), "r", "1", "N", "2");
    return pairs();
  }

  @Test
  void aRecurrentNodeShowsItsPairs() {
    assertThat(lstm("forward").require()).isEqualTo(Map.of("p", "b", "r", "a"));
  }

  @Test
  void aReverseNodeHasNone() {
    assertThat(lstm("reverse").require()).isEmpty();
  }

  /** Two unrolled states of one shape, each of which depends on both. */
  private StatePairs entangled(String first, String second, String firstOut, String secondOut) {
    Wire sum =
        input("wav_in", "1", "4")
            .apply("ReduceMean")
            .add(input(first, "1", "3"))
            .add(input(second, "1", "3"));
    output(graph.wire("wav_in").mul(sum.apply("ReduceMean")), "wav_out", "1", "4");
    output(sum.tanh(), secondOut, "1", "3");
    output(sum.sigmoid(), firstOut, "1", "3");
    return pairs();
  }

  @Test
  void namesSettleWhatTheFlowCannot() {
    assertThat(entangled("cache_in_1", "cache_in_10", "cache_out_1", "cache_out_10").require())
        .isEqualTo(Map.of("cache_out_1", "cache_in_1", "cache_out_10", "cache_in_10"));
  }

  @Test
  void whatNothingSettlesIsListed() {
    StatePairs pairs = entangled("a", "b", "p", "q");
    assertThat(pairs.found()).isEmpty();
    assertThat(pairs.candidates())
        .isEqualTo(Map.of("a", List.of("q", "p"), "b", List.of("q", "p")));
    assertThatThrownBy(pairs::require).hasMessageContaining("input \"a\" may take q or p");
  }

  /** Returns the next state of a cell with one gate. */
  private Wire gated(Wire x, Wire state) {
    Wire gate = x.add(state).sigmoid();
    return state.sub(x.tanh()).mul(gate).add(x.tanh());
  }

  @Test
  void stackedStatesFollowFromWhatEachUpdates() {
    Wire lower = gated(input("d", "1", "1"), input("a", "1", "3"));
    Wire upper = gated(lower, input("b", "1", "3"));
    output(upper, "p", "1", "3");
    output(lower, "q", "1", "3");
    output(upper.apply("ReduceMean"), "r", "1", "1");
    assertThat(pairs().require()).isEqualTo(Map.of("p", "b", "q", "a"));
  }

  @Test
  void aCellThatIsUnrolledOverSeveralStepsShowsItsState() {
    Wire x = input("d", "1", "1");
    output(gated(x, gated(x, gated(x, input("a", "1", "3")))), "p", "1", "3");
    assertThat(pairs().require()).isEqualTo(Map.of("p", "a"));
  }

  @Test
  void anUnrolledLstmShowsBothItsStates() {
    Wire gate = input("d", "1", "1").add(input("a", "1", "3")).sigmoid();
    Wire cell = gate.mul(input("b", "1", "3")).add(gate.tanh());
    output(cell, "p", "1", "3");
    output(gate.mul(cell.tanh()), "q", "1", "3");
    assertThat(pairs().require()).isEqualTo(Map.of("p", "b", "q", "a"));
  }

  @Test
  void shapeAndDependenceMakeOnlyACandidate() {
    Wire steered = input("d", "1", "1").add(input("speaker", "1", "5")).tanh();
    Wire next = gated(steered.apply("ReduceMean"), input("a", "1", "3"));
    output(steered, "embedding", "1", "5");
    output(next, "p", "1", "3");
    assertThat(pairs().found()).isEqualTo(Map.of("p", "a"));
    assertThat(pairs().candidates()).isEqualTo(Map.of("speaker", List.of("embedding")));
  }

  @Test
  void aKnobIsNoState() {
    Wire level = input("d", "1", "4").apply("ReduceMean");
    Wire strength = input("strength", "1", "1");
    output(level.sigmoid().mul(strength).add(level), "level", "1", "1");
    output(graph.wire("d").mul(strength), "y", "1", "4");
    assertThat(pairs().found()).isEmpty();
  }

  @Test
  void aSecondSignalIsNoCandidate() {
    Wire sum = input("input_3", "1", "4").add(input("input_4", "1", "4"));
    output(sum.sigmoid(), "mask", "1", "4");
    output(gated(sum.apply("ReduceMean"), input("input_5", "1", "3")), "p", "1", "3");
    assertThat(pairs().require()).isEqualTo(Map.of("p", "input_5"));
  }

  /** Returns the results of two steps on ones, by the pairs that are found. */
  private Tensor secondStep(String output, int... shape) {
    Session session = Session.open(graph.buildModel());
    SessionStream stream = session.stream(session.statePairs().require());
    float[] ones = new float[Shapes.size(shape)];
    Arrays.fill(ones, 1);
    stream.step(Map.of("d", Tensor.of(ones, shape)));
    SessionStream restored = session.stream(session.statePairs().require());
    restored.restore(stream.snapshot());
    return restored.step(Map.of("d", Tensor.of(ones, shape))).get(output);
  }

  @Test
  void aStateMayComeBackWithAnotherRank() {
    Wire half = graph.constant("half", Tensor.of(new float[] {0.5f}));
    Wire mean = input("d", "N", "1").add(input("a", "N", "3").mul(half));
    output(mean.unsqueeze(0), "p", "1", "N", "3");
    assertThat(secondStep("p", 1, 1)).isEqualTo(Tensor.of(new float[] {1.5f, 1.5f, 1.5f}, 1, 1, 3));
  }

  @Test
  void aStateMayStartAsOneZero() {
    Wire wide = input("d", "N", "1", "W").apply("Tile", graph.ints(1, 1, 2));
    Wire state = input("m1i", "N", "C", "W").apply("Expand", wide.apply("Shape"));
    output(state.add(wide), "m1o", "N", "C", "W");
    assertThat(secondStep("m1o", 1, 1, 2)).isEqualTo(Tensor.of(new float[] {2, 2, 2, 2}, 1, 1, 4));
  }

  @Test
  void aSecondChannelIsNotTakenForAState() {
    Wire sum = input("left_in", "1", "4").add(input("right_in", "1", "4"));
    output(sum.tanh(), "left_out", "1", "4");
    output(sum.sigmoid(), "right_out", "1", "4");
    assertThat(pairs().found()).isEmpty();
  }
}
