package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;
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
