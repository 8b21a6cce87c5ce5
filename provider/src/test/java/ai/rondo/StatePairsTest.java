package ai.rondo;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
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

  @Test
  void stackedStatesFollowFromWhatEachDependsOn() {
    Wire lower = input("d", "1", "1").add(input("a", "1", "3")).tanh();
    Wire upper = lower.add(input("b", "1", "3")).tanh();
    output(upper, "p", "1", "3");
    output(lower, "q", "1", "3");
    output(upper.apply("ReduceMean"), "r", "1", "1");
    assertThat(pairs().require()).isEqualTo(Map.of("p", "b", "q", "a"));
  }

  @Test
  void aSecondChannelIsNotTakenForAState() {
    Wire sum = input("left_in", "1", "4").add(input("right_in", "1", "4"));
    output(sum.tanh(), "left_out", "1", "4");
    output(sum.sigmoid(), "right_out", "1", "4");
    assertThat(pairs().found()).isEmpty();
  }
}
