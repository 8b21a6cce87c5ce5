package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionalValuesTest {
  private static final Tensor X = Tensor.of(new float[] {1, 2}, 2);

  private final GraphBuilder builder = new GraphBuilder("optional", 18);
  private final Wire maybe =
      builder.input(ValueInfo.tensor("maybe", ElementType.FLOAT, "2").asOptional());

  private Session open() {
    return Session.open(ModelFiles.toBytes(builder.buildModel()));
  }

  @Test
  void anInputThatIsLeftOutIsEmptyAndAnEmptyOutputIsLeftOut() {
    builder.output(maybe.apply("OptionalHasElement"), ValueInfo.undeclared("has"));
    builder.output(maybe, ValueInfo.tensor("same", ElementType.FLOAT, "2").asOptional());
    builder.output(builder.op("Optional"), ValueInfo.undeclared("never").asOptional());
    Session session = open();
    assertThat(session.inputs())
        .map(ValueInfo::toString)
        .containsExactly("maybe: optional float[2]");
    for (int replay = 0; replay < 2; replay++) {
      assertThat(session.run(Map.of())).isEqualTo(Map.of("has", Tensor.of(new boolean[] {false})));
      assertThat(session.run(Map.of("maybe", X)))
          .isEqualTo(Map.of("has", Tensor.of(new boolean[] {true}), "same", X));
    }
    assertThatThrownBy(() -> session.run(Map.of("mabye", X)))
        .hasMessageContaining("no input \"mabye\"");
    assertThatThrownBy(() -> session.run(Map.of("maybe", X.reshape(1, 2))))
        .hasMessageContaining("expected float[2]");
  }

  private Attribute branch(Function<GraphBuilder, Wire> result) {
    GraphBuilder branch = builder.subgraph("branch");
    branch.output(result.apply(branch), ValueInfo.undeclared(builder.freshName("result")));
    return Attribute.of(branch.build());
  }

  /** Returns a session whose sum is x + maybe, with X in place of an empty optional. */
  private Session summing() {
    Wire first =
        maybe
            .apply("OptionalHasElement")
            .apply(
                "If",
                Map.of(
                    "then_branch", branch(graph -> graph.op("OptionalGetElement", maybe)),
                    "else_branch", branch(graph -> graph.constant("start", X))));
    builder.output(
        builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "N")).add(first),
        ValueInfo.undeclared("sum"));
    return open();
  }

  @Test
  void anOptionalStateStartsEmptyAloneAndTogether() {
    Session session = summing();
    List<SessionStream> streams =
        Stream.generate(() -> session.stream(Map.of("sum", "maybe"))).limit(3).toList();
    Map<String, Tensor> x = Map.of("x", X);
    assertThat(streams.get(0).step(x).get("sum").toFloatArray()).containsExactly(2, 4);
    session.stepAll(streams, List.of(x, x, x));
    assertThat(session.stepAll(streams, List.of(x, x, x)))
        .map(out -> out.get("sum").toFloatArray()[0])
        .containsExactly(4f, 3f, 3f);
    streams.get(0).reset();
    assertThat(streams.get(0).step(x).get("sum").toFloatArray()).containsExactly(2, 4);
  }

  @Test
  void aStepMayLeaveAnOptionalInputOut() {
    builder.output(
        builder.input(ValueInfo.tensor("old", ElementType.FLOAT, "N")).tanh(),
        ValueInfo.undeclared("new"));
    SessionStream stream = summing().stream(Map.of("new", "old"));
    assertThat(stream.step(Map.of("x", X)).get("sum").toFloatArray()).containsExactly(2, 4);
    assertThatThrownBy(() -> stream.step(Map.of("x", X, "mabye", X))).hasMessageContaining("mabye");
  }

  @ParameterizedTest
  @CsvSource({
    "OptionalGetElement, the optional is empty",
    "Neg, missing optional",
    "SequenceLength, missing optional"
  })
  void anEmptyOptionalIsNeitherATensorNorASequence(String operator, String message) {
    builder.output(maybe.apply(operator), ValueInfo.undeclared("y"));
    assertThatThrownBy(() -> open().run(Map.of()))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContainingAll(operator, message);
  }
}
