package ai.rondo.internal.graph;

import static ai.rondo.internal.graph.Pattern.any;
import static ai.rondo.internal.graph.Pattern.commutative;
import static ai.rondo.internal.graph.Pattern.op;
import static ai.rondo.internal.graph.Pattern.optional;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PatchTest {
  private static final Pattern X = any();
  private static final Pattern SWISH =
      commutative("Mul", X, op("Sigmoid", optional("Identity", X)));

  private final GraphBuilder builder = new GraphBuilder("g", 17);
  private final Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "2"));

  @Test
  void aPatternMatchesInEitherOrderAndWhatOnlyItNeededIsDropped() {
    x.tanh();
    assertThat(fused(x.apply("Identity").sigmoid().mul(x)))
        .containsExactly("Tanh", "my::Swish", "Identity");
  }

  @Test
  void aRepeatedPartMustBeTheSameValue() {
    assertThat(fused(x.tanh().mul(x.sigmoid()))).doesNotContain("my::Swish");
  }

  @Test
  void aMatchWhoseInsideIsReadElsewhereIsNotFusible() {
    Wire gate = x.sigmoid();
    assertThat(fused(x.mul(gate).add(gate))).doesNotContain("my::Swish");
  }

  @Test
  void severalNodesMayReplaceTheOutputsOfOne() {
    List<Wire> halves = builder.op("Split", Map.of(), 2, List.of(x, builder.ints(1, 1)));
    builder.output(halves.get(0).add(halves.get(1)), ValueInfo.undeclared("y"));
    Model patched =
        Patch.apply(
            builder.buildModel(),
            (node, patch) ->
                node.opType().equals("Split")
                    ? node.outputs().stream()
                        .map(name -> Node.of("Neg", List.of("x"), List.of(name)))
                        .toList()
                    : null);
    assertThat(patched.graph().nodes())
        .extracting(Node::opType)
        .containsExactly("Neg", "Neg", "Add", "Identity");
    assertThat(patched.graph().initializers()).isEmpty();
  }

  private List<String> fused(Wire result) {
    builder.output(result, ValueInfo.undeclared("y"));
    Model patched =
        Patch.apply(
            builder.buildModel(),
            (node, patch) ->
                SWISH.fusible(node, patch.index()).stream()
                    .findFirst()
                    .map(
                        match ->
                            List.of(Node.of("my::Swish", List.of(match.value(X)), node.outputs())))
                    .orElse(null));
    return patched.graph().nodes().stream().map(Node::operator).toList();
  }
}
