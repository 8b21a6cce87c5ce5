package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.SessionStream;
import ai.rondo.StreamTiming;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream with strides or look-ahead promises, beside the right frames. */
class DelayedStreamTest extends DelayedNetworks {
  @Test
  void givesEachFrameAsSoonAsItIsReady() {
    SessionStream stream = open(frontEnd()).stream();
    assertThat(stream.timing())
        .isEqualTo(
            new StreamTiming(
                Map.of("x", 2), Map.of("y", new StreamTiming.Output(2, 1, 16, 55)), false));
    assertThat(IntStream.rangeClosed(1, 100).filter(step -> frames(stream.step(chunk(1))) == 1))
        .containsExactly(56, 72, 88);
    assertThat(frames(stream.finish())).isEqualTo(1);
    assertThat(stream.finish()).isEmpty();
  }

  @Test
  void aCausalStreamFinishesWithNoFramesAndStartsAgain() {
    SessionStream stream = open(net.recurrent(net.conv(net.x, 3, 1, 2, 0))).stream();
    Map<String, Tensor> inputs = chunk(3);
    Map<String, Tensor> first = stream.step(inputs);
    assertThat(stream.finish().get("y").shape()).containsExactly(1, 4, 0);
    assertThat(stream.step(inputs)).isEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 16, 23, 64})
  void aWarmStepAllocatesNothing(int steps) {
    // Scalar kernels allocate nothing even before they are compiled.
    SessionOptions scalar = SessionOptions.defaults().withThreads(1).withVectorKernels(false);
    Session session = Session.open(net.finish(frontEnd()), scalar);
    SessionStream stream = session.stream();
    List<SessionStream> twins = List.of(session.stream(), session.stream());
    Map<String, Tensor> inputs = chunk(steps);
    List<Map<String, Tensor>> buffers =
        IntStream.range(0, 5)
            .mapToObj(frames -> Map.of("y", Tensor.wrap(new float[4 * frames], 1, 4, frames)))
            .toList();
    List<Map<String, Tensor>> twinInputs = List.of(inputs, inputs);
    List<List<Map<String, Tensor>>> twinBuffers =
        buffers.stream().map(one -> List.of(one, one)).toList();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 5; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int step = 0; step < 64; step++) {
        int frames = stream.framesReady("y", steps);
        stream.step(inputs, buffers.get(frames));
        session.stepAll(twins, twinInputs, twinBuffers.get(frames));
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertThat(least).isZero();
  }

  @Test
  void streamsAtAnyPositionsStepTogether() {
    Session session = open(frontEnd());
    List<SessionStream> together = Stream.generate(session::stream).limit(9).toList();
    IntStream.range(0, 9).forEach(i -> together.get(i).step(chunk(i / 3 * 29)));
    List<SessionStream> alone = together.stream().map(SessionStream::copy).toList();
    for (int round = 0; round < 12; round++) {
      List<Map<String, Tensor>> inputs = Stream.generate(() -> chunk(20)).limit(9).toList();
      assertThat(session.stepAll(together, inputs))
          .isEqualTo(
              IntStream.range(0, 9).mapToObj(i -> alone.get(i).step(inputs.get(i))).toList());
    }
    for (int i = 0; i < 9; i++) {
      assertThat(together.get(i).reasonToStepAlone()).isEmpty();
      assertThat(together.get(i).finish()).isEqualTo(alone.get(i).finish());
    }
  }

  /** A whole run takes Winograd's method for this convolution, whose bits depend on the tiles. */
  @Test
  void theBitsDoNotDependOnTheCuts() {
    net = new Layers(random, 17, "1", "16", "T", "24");
    Session session =
        open(
            net.x.apply(
                "Conv", Map.of("pads", Attribute.ints(1, 1, 1, 1)), net.weights(16, 16, 3, 3)));
    Tensor x = Feeding.random(random, 1, 16, 40, 24);
    List<List<Tensor>> results = new ArrayList<>();
    for (int size : new int[] {1, 5, 40}) {
      SessionStream stream = session.stream();
      List<Tensor> frames = new ArrayList<>();
      for (int from = 0; from <= 40; from += size) {
        Tensor y =
            (from < 40
                    ? stream.step(Map.of("x", Feeding.cut(x, 2, from, from + size)))
                    : stream.finish())
                .get("y");
        IntStream.range(0, y.shape()[2]).forEach(at -> frames.add(Feeding.cut(y, 2, at, at + 1)));
      }
      results.add(frames);
    }
    assertThat(results.get(0)).hasSize(40).isEqualTo(results.get(1)).isEqualTo(results.get(2));
  }

  @Test
  void aWarmUpLeavesTheStreamWhereItIs() {
    SessionStream stream = open(frontEnd()).stream();
    stream.step(chunk(61));
    byte[] before = stream.snapshot();
    stream.warmUp(chunk(7), Duration.ofMillis(300));
    assertThat(stream.snapshot()).isEqualTo(before);
  }

  @Test
  void aFailedStepChangesNothing() {
    SessionStream stream = open(frontEnd()).stream();
    stream.step(chunk(61));
    byte[] before = stream.snapshot();
    assertThatThrownBy(() -> stream.step(Map.of("x", Feeding.random(random, 2, 4, 1))))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContainingAll("float[2,4,1]", "as in the steps before");
    assertThatThrownBy(
            () -> stream.step(chunk(16), Map.of("y", Tensor.wrap(new float[8], 1, 4, 2))))
        .hasMessageContaining("expected float[1,4,1]");
    assertThat(stream.snapshot()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aSequenceCannotEndInsideAStack(int lookAhead) {
    Wire h = net.conv(net.recurrent(net.x), 2, 1, 1 - lookAhead, lookAhead);
    SessionStream stream = open(net.recurrent(net.slice(windows.stack(h, 2), 1, 2, 6))).stream();
    int frames = frames(stream.step(chunk(5)));
    assertThatThrownBy(stream::finish)
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContainingAll("cannot end after 5 steps", "groups of 2");
    assertThat(frames + frames(stream.step(chunk(1))) + frames(stream.finish())).isEqualTo(3);
  }

  @Test
  void theEndRemembersInputsWithoutTime() {
    Wire gain = net.graph().input(ValueInfo.tensor("gain", FLOAT, "N", "4", "1"));
    Wire other = net.graph().input(ValueInfo.tensor("other", FLOAT, "N", "4", "T"));
    Session session = open(net.conv(net.recurrent(net.x), 5, 1, 2, 2).mul(gain).add(other));
    Map<String, Tensor> inputs =
        Map.of("x", chunk(9).get("x"), "other", chunk(9).get("x"), "gain", chunk(1).get("x"));
    Feeding.check(
        session::stream, inputs, session.run(inputs), Map.of("x", 2, "other", 2, "y", 2), 3);
    assertThat(session.stream().timing().inputAxes()).containsOnlyKeys("x", "other");
    assertThatThrownBy(
            () ->
                session.stream()
                    .step(
                        Map.of(
                            "x",
                            inputs.get("x"),
                            "other",
                            inputs.get("gain"),
                            "gain",
                            inputs.get("gain"))))
        .hasMessageContaining("different numbers of steps");
  }

  @Test
  void outputsMayHaveDifferentRates() {
    Wire fine = net.recurrent(net.x);
    net.graph().output(fine, ValueInfo.undeclared("fine"));
    Session session = open(windows.strided(fine, 4, 3, 1, 2));
    Map<String, Tensor> inputs = chunk(17);
    Feeding.check(
        session::stream, inputs, session.run(inputs), Map.of("x", 2, "y", 2, "fine", 2), 1, 4);
    assertThat(session.stream().timing().outputs().get("fine"))
        .isEqualTo(new StreamTiming.Output(2, 1, 1, 0));
  }

  @Test
  void aConvertedFileNeverLosesItsLastFramesUnnoticed() {
    Session converted = Session.open(StateExposer.expose(net.finish(frontEnd())));
    Map<String, String> pairs = new HashMap<>(converted.statePairs().require());
    SessionStream paired = converted.stream(pairs);
    assertThat(frames(paired.step(chunk(72)))).isEqualTo(2);
    assertThatThrownBy(paired::finish).hasMessageContainingAll("state_end", "leave that pair out");

    pairs.remove("state_end_out");
    Map<String, Tensor> last =
        Map.of("x", chunk(72).get("x"), "state_end", Tensor.of(new long[] {1}, 1));
    assertThat(frames(converted.stream(pairs).step(last))).isEqualTo(3);
  }
}
