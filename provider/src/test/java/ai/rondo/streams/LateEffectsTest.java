package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Models that mix time only late or only at peaks, where no short trial would show it. */
class LateEffectsTest {
  private final Random random = new Random(3);
  private final Layers net = new Layers(random, 17, "N", "4", "T");
  private final Wire h = net.recurrent(net.x);
  private final Wire length = net.dimension(h, 2);

  private Session open(Wire y) {
    return Session.open(net.finish(y), Layers.OPTIONS);
  }

  private void assertRefused(String operator, Wire y) {
    assertThatThrownBy(open(y)::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageStartingWith(operator + " (")
        .hasMessageContainingAll("cannot be streamed", "run the whole sequence");
  }

  private Attribute branch(String name, UnaryOperator<Wire> body) {
    GraphBuilder graph = net.graph().subgraph(name);
    graph.output(body.apply(graph.wire(h.name())), ValueInfo.undeclared(name));
    return new Attribute.Body(graph.build());
  }

  private Wire ifOver(Wire count, int bound, UnaryOperator<Wire> then) {
    return count
        .apply("Greater", net.scalar(bound, INT64))
        .apply(
            "If",
            Map.of(
                "then_branch", branch("long", then), "else_branch", branch("short", Wire::tanh)));
  }

  @Test
  void aBranchForLongSequencesIsRefused() {
    assertRefused("If", ifOver(length, 300, Wire::sigmoid));
  }

  @Test
  void aBoundOnAFractionOfTheLengthIsRefused() {
    assertRefused("If", ifOver(length.div(net.scalar(20, INT64)), 30, Wire::sigmoid));
  }

  @Test
  void aSumOfOnesIsKnownToBeTheLength() {
    Wire count = net.sumAlong(net.filled(length, 1, FLOAT), 0);
    assertThatThrownBy(open(h.mul(count.apply("Log").apply("Max", net.scalar(6, FLOAT))))::stream)
        .hasMessageContaining("ReduceSum")
        .hasMessageContaining("their positions or their number");
  }

  @Test
  void aLongWindowBehindAUsersOperatorIsWaitedFor() {
    Wire y = net.conv(h.apply("my::Squash"), 2, 300, 0, 300);
    assertThat(open(y).stream().timing().outputs().get("y").delay()).isEqualTo(300);
  }

  @Test
  void aCausalConvolutionStreamsBehindAnAssignmentToAFeature() {
    Wire features = h.transpose(1, 0, 2);
    Wire first = net.slice(features, 0, 0, 1).tanh();
    Wire assigned = features.apply("ScatterND", net.graph().ints(2).unsqueeze(1), first);
    assertStreams(net.conv(assigned.transpose(1, 0, 2), 3, 1, 2, 0));
  }

  @Test
  void aLengthThatIsCountedBySummingARepeatedValueIsRefused() {
    Wire count = net.sumAlong(net.filled(length, 1, FLOAT).apply("Abs"), 0);
    assertRefused(
        "ReduceSum", h.mul(count.div(net.scalar(300, FLOAT)).apply("Max", net.scalar(1, FLOAT))));
  }

  @Test
  void anAssignmentToLateStepsIsRefused() {
    Wire steps = h.transpose(2, 0, 1);
    Wire late = net.slice(net.indices(steps), 0, 300, Layers.END);
    Wire shape = net.concat(0, net.shape(late), net.slice(net.shape(steps), 0, 1, 3));
    assertRefused(
        "ScatterND", steps.apply("ScatterND", late.unsqueeze(1), net.filled(shape, 0, FLOAT)));
  }

  @Test
  void aLateCutBehindAUsersOperatorIsRefused() {
    assertRefused("Slice", net.slice(h.apply("my::Squash"), 2, 0, 300));
  }

  @Test
  void aLimiterThatOnlyPeaksSetOffIsRefused() {
    Wire hidden = net.x.add(net.x.apply("my::Squash"));
    Wire peak = net.reduce("ReduceMax", hidden, 2).apply("Max", net.scalar(4, FLOAT));
    assertRefused("ReduceMax", h.div(peak));
  }

  private void assertStreams(Wire y) {
    Session session = open(y);
    Map<String, Tensor> inputs = Map.of("x", Feeding.random(random, 2, Layers.WIDTH, 320));
    Feeding.check(session::stream, inputs, session.run(inputs), Map.of("x", 2, "y", 2), 1, 90);
  }

  @Test
  void aBoundBeyondAnyTrialIsRefused() {
    assertRefused("If", ifOver(length, 50_000, Wire::sigmoid));
  }

  @Test
  void aCausalConvolutionStreamsBehindAUsersOperator() {
    assertStreams(net.conv(h.apply("my::Squash"), 2, 300, 300, 0));
  }
}
