package ai.rondo.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.internal.plan.Failures;
import java.util.List;
import org.junit.jupiter.api.Test;

class MutatedGraphsTest {
  private static final List<Specimen> SEEDS = Seeds.withGradients(Seeds.all());

  @Test
  void everySeedRuns() {
    for (Specimen seed : SEEDS) {
      assertThat(Session.open(seed.model()).runValues(seed.inputs(), RunOptions.defaults()))
          .as("%s", seed)
          .isNotEmpty();
    }
  }

  @Test
  void mutantsRunOrAreRefused() throws InterruptedException {
    assertThat(new GraphFuzzer(SEEDS, Exercise::run).run(0, 5000)).isBetween(1000, 4000);
  }

  @Test
  void aWrappedProgrammingErrorIsAFault() {
    for (Throwable cause : List.of(new ArithmeticException(), new OutOfMemoryError())) {
      assertThatThrownBy(
              () ->
                  Verdict.attempt(
                      () -> {
                        throw Failures.at("Add", cause);
                      }))
          .isInstanceOf(AssertionError.class)
          .hasRootCause(cause);
    }
  }
}
