package ai.rondo.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.agreement.Agreement;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class OnnxRuntimeEngineTest {
  @ParameterizedTest
  @EnumSource(ElementType.class)
  void everyTypeMakesTheRoundTrip(ElementType type) {
    GraphBuilder builder = new GraphBuilder("copy", 17);
    ValueType declared = new ValueType.OfTensor(type, null);
    builder.output(builder.input(ValueInfo.of("x", declared)), ValueInfo.of("y", declared));
    Tensor values = Tensor.of(new double[] {-200.5, -1, 0, 1e-6, 127, 255}, 2, 3).cast(type);
    try (Engine.Instance copy = Engine.onnxruntime().load(builder.buildModel())) {
      for (Tensor x :
          List.of(values, Tensor.zeros(type, 2, 0), Tensor.of(new double[] {1}).cast(type))) {
        assertThat(copy.run(Map.of("x", x)).get("y")).isEqualTo(x);
      }
    }
  }

  @Test
  void emojiGoInWholeAndNeverComeOutGarbled() {
    Tensor words = Tensor.of(new String[] {"🙂", "é"}, 2);
    GraphBuilder builder = new GraphBuilder("words", 19);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.STRING, "2"));
    builder.output(x.apply("Equal", builder.constant("c", words)), ValueInfo.undeclared("same"));
    assertThat(Engine.onnxruntime().run(builder.buildModel(), Map.of("x", words)).get("same"))
        .isEqualTo(Tensor.of(new boolean[] {true, true}, 2));
    builder.output(x, ValueInfo.undeclared("y"));
    assertThatThrownBy(() -> Engine.onnxruntime().run(builder.buildModel(), Map.of("x", words)))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("garbles");
  }

  @ParameterizedTest
  @CsvSource({"GRU,3,0,2,7", "GRU,3,2,0,14", "LSTM,4,2,0,22"})
  void computedInputsThatWouldAbortAreRefused(
      String cell, int gates, int steps, int batch, int opset) {
    GraphBuilder builder = new GraphBuilder(cell, opset);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "T", "N", "1")).tanh();
    Wire w = builder.constant("w", Agreement.random(ElementType.FLOAT, 1, 1, gates, 1));
    builder.output(
        x.apply(cell, Map.of("hidden_size", Attribute.of(1)), w, w), ValueInfo.undeclared("y"));
    Model model = builder.buildModel();
    assertThatThrownBy(
            () ->
                Engine.onnxruntime()
                    .run(model, Map.of("x", Tensor.zeros(ElementType.FLOAT, steps, batch, 1))))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("empty batch");
    Agreement.assertAgrees(model, Map.of("x", Agreement.random(ElementType.FLOAT, 2, 3, 2, 1)));
  }

  @Test
  void anUnknownOperatorIsUnsupportedAndABadInputIsNot() {
    assertThatThrownBy(() -> Engine.onnxruntime().load(Cases.unary("example::Frob")))
        .isInstanceOf(UnsupportedModelException.class);
    assertThatThrownBy(
            () ->
                Engine.onnxruntime()
                    .run(Cases.unary("Abs"), Map.of("x", Tensor.zeros(ElementType.FLOAT, 1, 1))))
        .isExactlyInstanceOf(RondoException.class);
  }
}
