package ai.rondo.models;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The networks that the builder makes can be streamed as they are. */
class StreamedNetworksTest {
  private static Stream<RecurrentStack> stacks() {
    return Stream.of(
        RecurrentStack.rnn(4),
        RecurrentStack.gru(4),
        RecurrentStack.lstm(4),
        RecurrentStack.lstm(4).withProjection(3),
        RecurrentStack.sru(4));
  }

  private static Map<String, Tensor> steps(SequenceLayout layout, int from, int to) {
    Tensor values =
        Tensor.of(IntStream.range(from, to).mapToDouble(Math::sin).toArray(), to - from)
            .cast(FLOAT);
    return Map.of(
        "input",
        switch (layout) {
          case TIME_FIRST -> values.reshape(to - from, 1, 1);
          case BATCH_FIRST -> values.reshape(1, to - from, 1);
          case TIME_LAST -> values.reshape(1, 1, to - from);
        });
  }

  @ParameterizedTest
  @MethodSource("stacks")
  void theLastChunkPredictsWhatTheWholeSequenceDoes(RecurrentStack stack) {
    for (SequenceLayout layout : SequenceLayout.values()) {
      Session session =
          Session.open(
              NetworkBuilder.features(1)
                  .layout(layout)
                  .linear(3)
                  .recurrent(stack.withLayers(2).withDropout(0.5f).withFinalStates())
                  .lastStep()
                  .linear(2)
                  .build());
      SessionStream stream = session.stream();
      stream.step(steps(layout, 0, 5));
      Map<String, Tensor> last = stream.step(steps(layout, 5, 7));
      session
          .run(steps(layout, 0, 7))
          .forEach(
              (name, whole) ->
                  assertThat(last.get(name).toFloatArray())
                      .containsExactly(whole.toFloatArray(), within(1e-5f)));
    }
  }
}
