package ai.rondo.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.internal.plan.Failures;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.junit.jupiter.api.Test;

class ScorerTest {
  private final List<String> rejections = new ArrayList<>();

  private boolean scoreFailingWith(RondoException failure) {
    SharedSession session = SharedSession.of(() -> Session.open(Sensors.model(1, 1)));
    return new Scorer<>(session, new Sensors.Adapter(), Sensors.REJECTED)
        .score(
            Sensors.reading(0, 1, 1),
            inputs -> {
              throw failure;
            },
            new ListCollector<>(new ArrayList<>()),
            (tag, rejection) -> rejections.add(rejection.f1));
  }

  @Test
  void aRecordOverALimitIsSetAsideButAFullHeapFailsTheTask() {
    assertThat(scoreFailingWith(new LimitExceededException("too long"))).isFalse();
    RondoException full = Failures.at("Loop", Failures.at("LSTM", new OutOfMemoryError()));
    assertThatThrownBy(() -> scoreFailingWith(full)).isSameAs(full);
    assertThat(rejections).containsExactly("too long");
  }
}
