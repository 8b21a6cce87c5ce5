package ai.rondo.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class DescriptionTest {
  @Test
  void everyOperatorHasAnAxisRuleOrIsDeclaredOpaque() {
    assertThat(Description.all().keySet())
        .as("the operators in descriptions.txt")
        .containsExactlyInAnyOrderElementsOf(Schemas.operators());
  }

  @Test
  void everyTraitIsOneThatSomethingReads() {
    Description.all()
        .forEach(
            (operator, description) ->
                assertThat(description.traits().keySet())
                    .as(operator)
                    .isSubsetOf(
                        "rearranges flat weights operands ignores fill axis attribute input resizes keep rank lengths states sizes past time"
                            .split(" ")));
  }

  @Test
  void theRecurrentPortsAreThoseOfTheSchema() {
    Description.all()
        .forEach(
            (operator, description) -> {
              List<String> states = description.words("states");
              if (description.has("past")) {
                Schema schema = Schemas.versions(operator).get(0);
                assertThat(schema.input(description.number("past", -1)).name())
                    .isEqualTo("past_state");
                return;
              }
              for (int i = 0; i < states.size(); i++) {
                Schema schema = Schemas.versions(operator).get(0);
                int lengths = description.number("lengths", -1);
                assertThat(schema.input(lengths).name()).isEqualTo("sequence_lens");
                assertThat(schema.input(lengths + 1 + i).name())
                    .isEqualTo("initial_" + states.get(i));
              }
            });
    assertThat(Description.all().get("LSTM").words("states")).containsExactly("h", "c");
  }
}
