package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a session holds the elements of each type. */
class ElementStorageTest {
  @Test
  void aTableOfBytesIsNotWidenedToBeMoved() {
    int size = 1 << 20;
    Tensor table = Tensor.zeros(ElementType.INT8, 1024, 1024);
    SessionOptions options =
        SessionOptions.defaults().withLimits(Limits.defaults().withMaxRunBytes(size + size / 2));
    GraphBuilder builder = new GraphBuilder("g", Schemas.MAX_OPSET);
    builder.output(
        builder.input(ValueInfo.undeclared("x")).transpose(1, 0), ValueInfo.undeclared("y"));
    Session session = Session.open(builder.buildModel(), options);
    assertThat(session.run(Map.of("x", table)).get("y")).isEqualTo(table);
  }

  @Test
  void arithmeticRefusesStrings() {
    GraphBuilder builder = new GraphBuilder("g", Schemas.MAX_OPSET);
    Wire x = builder.input(ValueInfo.undeclared("x"));
    builder.output(x.add(x), ValueInfo.undeclared("y"));
    Session session = Session.open(builder.buildModel());
    assertThatThrownBy(() -> session.run(Map.of("x", repeated(ElementType.STRING, 1))))
        .hasMessageContainingAll("Add", "has element type string");
  }

  @ParameterizedTest
  @EnumSource
  void aStateOfEveryTypeSurvivesASnapshot(ElementType type) {
    Tensor first = repeated(type, 1);
    GraphBuilder builder = new GraphBuilder("delay", Schemas.MAX_OPSET);
    Wire state = builder.input(ValueInfo.tensor("state", type, "2"));
    builder.output(
        builder.input(ValueInfo.tensor("x", type, "2")), ValueInfo.tensor("next", type, "2"));
    builder.output(
        builder.op("Concat", Map.of("axis", Attribute.of(0)), state, builder.constant("c", first)),
        ValueInfo.tensor("y", type, "4"));
    Session session = Session.open(ModelFiles.toBytes(builder.buildModel()));
    SessionStream stream = session.stream(Map.of("next", "state"));
    stream.step(Map.of("x", first));
    SessionStream restored = session.stream(Map.of("next", "state"));
    restored.restore(stream.snapshot());
    assertThat(restored.step(Map.of("x", Tensor.zeros(type, 2))).get("y"))
        .isEqualTo(repeated(type, 2));
  }

  /** Returns a pair of values, once or twice. */
  private static Tensor repeated(ElementType type, int times) {
    int size = 2 * times;
    return type == ElementType.STRING
        ? Tensor.of(Arrays.copyOf(new String[] {"", "größe 😀", "", "größe 😀"}, size), size)
        : Tensor.of(Arrays.copyOf(new long[] {200, -3, 200, -3}, size), size).cast(type);
  }
}
