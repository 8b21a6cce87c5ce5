package ai.rondo.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.agreement.Agreement;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SeededInputsTest {
  private static final Model TAGGER = tagger();

  private static Model tagger() {
    GraphBuilder builder = new GraphBuilder("tagger", 17);
    Wire tokens = builder.input(ValueInfo.tensor("a", ElementType.INT64, "T", "batch"));
    Wire lengths =
        builder
            .input(ValueInfo.tensor("b", ElementType.INT64, "batch"))
            .apply("Cast", Map.of("to", Attribute.of(6)));
    Wire x =
        builder
            .constant("table", Agreement.random(ElementType.FLOAT, 1, 5, 2))
            .apply("Gather", tokens);
    Wire w = builder.constant("w", Agreement.random(ElementType.FLOAT, 2, 1, 2, 2));
    builder.output(
        x.apply("RNN", Map.of("hidden_size", Attribute.of(2)), w, w, builder.wire(""), lengths),
        ValueInfo.undeclared("y"));
    return builder.buildModel();
  }

  private static Map<String, Value> draw(SeededInputs source) {
    return source.draw(TAGGER, Engine.rondo().load(TAGGER));
  }

  @Test
  void indicesCoverTheirTableAndLengthsFitTheirSequence() {
    Map<String, Value> inputs =
        draw(SeededInputs.of(1).withDimension("T", 7).withDimension("batch", 40));
    assertThat(((Tensor) inputs.get("a")).toIntArray()).hasSize(280).containsOnly(0, 1, 2, 3, 4);
    assertThat(((Tensor) inputs.get("b")).toIntArray()).containsOnly(1, 2, 3, 4, 5, 6, 7);
  }

  @Test
  void theSeedDecidesTheValues() {
    assertThat(draw(SeededInputs.of(3)))
        .isEqualTo(draw(SeededInputs.of(3)))
        .isNotEqualTo(draw(SeededInputs.of(4)));
  }

  @Test
  void aGivenInputSettlesTheSymbolsOfTheOthers() {
    Tensor tokens = Tensor.zeros(ElementType.INT64, 2, 3);
    Map<String, Value> inputs = draw(SeededInputs.of(0).withInput("a", tokens));
    assertThat(inputs.get("a")).isSameAs(tokens);
    assertThat(((Tensor) inputs.get("b")).toIntArray()).hasSize(3).startsWith(2);
  }

  @Test
  void largerSizesAreTriedUntilTheModelAcceptsOne() {
    GraphBuilder builder = new GraphBuilder("frames", 17);
    builder.output(
        builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "samples")).reshape(-1, 128),
        ValueInfo.undeclared("y"));
    Model model = builder.buildModel();
    assertThat(SeededInputs.of(0).draw(model, Engine.rondo().load(model)).get("x"))
        .hasToString("float[256]");
    assertThatThrownBy(
            () ->
                SeededInputs.of(0)
                    .withDimension("samples", 3)
                    .draw(model, Engine.rondo().load(model)))
        .hasMessageContainingAll("float[3]", "Reshape");
  }

  @Test
  void aDimensionThatContradictsTheGivenInputsIsRefused() {
    SeededInputs source =
        SeededInputs.of(0)
            .withInput("a", Tensor.zeros(ElementType.INT64, 2, 3))
            .withInput("b", Tensor.zeros(ElementType.INT64, 3));
    assertThat(draw(source.withDimension("T", 2))).containsOnlyKeys("a", "b");
    assertThatThrownBy(() -> draw(source.withDimension("T", 5)))
        .hasMessage("input \"a\" is [2,3], but its dimension T is set to 5");
  }

  @Test
  void anUnknownSymbolListsTheKnownOnes() {
    assertThatThrownBy(() -> draw(SeededInputs.of(0).withDimension("N", 2)))
        .hasMessage("the model has no symbolic dimension \"N\"; it has T, batch");
  }
}
