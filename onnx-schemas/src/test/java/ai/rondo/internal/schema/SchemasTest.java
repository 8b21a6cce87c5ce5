package ai.rondo.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemasTest {
  @Test
  void everyLineParsesAndVersionsAscend() {
    assertThat(Schemas.operators())
        .contains("LSTM", "ai.rondo::SRU", "ai.onnx.preview.training::Gradient");
    for (String operator : Schemas.operators()) {
      assertThat(Schemas.versions(operator))
          .as(operator)
          .map(Schema::version)
          .isNotEmpty()
          .isSorted()
          .doesNotHaveDuplicates();
    }
  }

  @ParameterizedTest
  @CsvSource({"7, 7", "13, 7", "14, 14", "21, 14", "22, 22", "26, 22"})
  void findsTheVersionInForce(int opset, int version) {
    assertThat(Schemas.find("", "LSTM", opset)).map(Schema::version).contains(version);
  }

  @Test
  void findsNothingBeforeAnOperatorExistsOrInAnotherDomain() {
    assertThat(Schemas.find("", "Gelu", 19)).isEmpty();
    assertThat(Schemas.find("", "SRU", 17)).isEmpty();
    assertThat(Schemas.find("ai.rondo", "LSTM", 17)).isEmpty();
  }

  @Test
  void givesAritiesTypesAndDefaults() {
    Schema lstm = Schemas.find("", "LSTM", 14).orElseThrow();
    assertThat(lstm.input(4))
        .isEqualTo(
            new Schema.Parameter(
                "sequence_lens", Schema.Arity.OPTIONAL, "T1", Set.of(ElementType.INT32)));
    assertThat(lstm.attributes())
        .containsEntry(
            "direction",
            new Schema.AttributeSpec(Attribute.Text.class, false, Attribute.of("forward")));
    assertThat(Schemas.find("", "Cast", 13).orElseThrow().attributes())
        .containsEntry("to", new Schema.AttributeSpec(Attribute.Int.class, true, null));
    assertThat(Schemas.find("", "Concat", 13).orElseThrow().input(5).typeVariable()).isEqualTo("T");
    assertThat(Schemas.find("", "Loop", 13).orElseThrow().input(5).typeVariable()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"RNN", "GRU", "LSTM", "ai.rondo::ProjectedLSTM", "ai.rondo::SRU"})
  void trainingOperatorsFollowTheirOperator(String operator) {
    List<Schema> versions = Schemas.versions(operator);
    Schema plain = versions.get(versions.size() - 1);
    String name = operator.replace("ai.rondo::", "");
    Schema forward = Schemas.find("ai.rondo", name + "Forward", 1).orElseThrow();
    Schema gradient = Schemas.find("ai.rondo", name + "Grad", 1).orElseThrow();
    assertThat(forward.inputs()).isEqualTo(plain.inputs());
    assertThat(forward.outputs()).hasSize(plain.outputs().size() + 1);
    assertThat(gradient.inputs())
        .startsWith(plain.inputs().toArray(new Schema.Parameter[0]))
        .hasSize(plain.inputs().size() + forward.outputs().size());
    assertThat(gradient.outputs()).hasSameSizeAs(plain.inputs());
    assertThat(List.of(forward.attributes(), gradient.attributes()))
        .containsOnly(plain.attributes());
  }
}
