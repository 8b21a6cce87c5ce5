package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.SessionStream;
import ai.rondo.StreamTiming;
import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.stream.StateExposer;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream with strides or look-ahead promises, beside the right frames. */
class DelayedStreamTest {
  private static final Map<String, Integer> AXES = Map.of("x", 2, "y", 2);

  /**
   * Version 2, after the frames 1 to 5 of {@link #movingSum}. Every later release must restore it.
   */
  private static final String GOLDEN =
      "524e4453000000029d5da837878c900727c5397a474811f6146644acc03f49bc77faa8dffe8fc21e000000"
          + "000000000400000003e0236b9c3180c766000000010000000300000001000000010000000140a000005328"
          + "14c547e342400000000b0000000300000001000000010000000140280000000000006c133c5306702f7f00"
          + "0000010000000300000001000000010000000240400000408000006cc171c5";

  private final Random random = new Random(1);
  private Layers net = new Layers(random, 17, "N", "4", "T");
  private final Windows windows = new Windows(net, random);

  private Session open(Wire y) {
    return Session.open(net.finish(y));
  }

  private Map<String, Tensor> chunk(int steps) {
    return Map.of("x", Feeding.random(random, 1, Layers.WIDTH, steps));
  }

  private static int frames(Map<String, Tensor> outputs) {
    return outputs.get("y").shape()[2];
  }

  /** Frames of 40 steps with a hop of 16, a recurrent layer, and a skip around a look-ahead. */
  private Wire frontEnd() {
    Wire h = net.recurrent(windows.strided(net.x, 40, 16, 0, 0).tanh());
    return net.conv(h, 3, 1, 1, 1).add(h);
  }

  private void assertStreams(Session session, int steps) {
    Map<String, Tensor> inputs = chunk(steps);
    Feeding.check(session::stream, inputs, session.run(inputs), AXES, 1, 0, 5, 2);
  }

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

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3})
  void preEmphasisKeepsOnlyTheFirstFramesOfTheSequence(int kept) {
    int count = Math.max(kept, 1);
    Wire head =
        kept == 0
            ? net.x
                .apply("Gather", Map.of("axis", Attribute.of(2)), net.scalar(0, ElementType.INT64))
                .unsqueeze(2)
            : net.slice(net.x, 2, 0, kept);
    Wire rest =
        net.slice(net.x, 2, count, Long.MAX_VALUE).sub(net.slice(net.x, 2, 0, -count).tanh());
    Wire emphasised = net.concat(2, head, rest);
    assertStreams(open(net.recurrent(windows.strided(emphasised, 4, 2, 0, 0))), 23);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CumSum", "CumProd"})
  void aRunningTotalHasTheBitsOfTheWhole(String operator) {
    net = new Layers(random, 26, "N", "4", "T");
    Session session = open(net.x.apply(operator, net.scalar(2, ElementType.INT64)));
    Map<String, Tensor> inputs = chunk(300);
    Tensor whole = session.run(inputs).get("y");
    SessionStream stream = session.stream();
    for (int t = 0; t < 300; t += 3) {
      assertThat(stream.step(Map.of("x", Feeding.cut(inputs.get("x"), 2, t, t + 3))).get("y"))
          .isEqualTo(Feeding.cut(whole, 2, t, t + 3));
    }
  }

  private void assertStreamsAndConverts(Wire y) {
    Model model = net.finish(y);
    Session session = Session.open(model);
    assertStreams(session, 17);
    Map<String, Tensor> inputs = chunk(11);
    Feeding.check(Feeding.exposed(model), inputs, session.run(inputs), AXES, 1, 4);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 0", "0, 2", "1, 2"})
  void aRunningProductStartsAtOneAndKeepsAZero(int exclusive, int lookAhead) {
    net = new Layers(random, 26, "1", "4", "T");
    Wire factors =
        net.conv(net.x, 3, 1, 2 - lookAhead, lookAhead)
            .add(net.scalar(1, ElementType.FLOAT))
            .apply("Relu");
    assertStreamsAndConverts(
        factors.apply(
            "CumProd",
            Map.of("exclusive", Attribute.of(exclusive)),
            net.scalar(2, ElementType.INT64)));
  }

  /** PyTorch folds frames into an image of one row, and takes its width from their number. */
  @ParameterizedTest
  @CsvSource({"2, 0", "3, 1", "4, 0", "5, 0"})
  void anOverlapAddStreams(int hop, int pad) {
    net = new Layers(random, 18, "1", "4", "T");
    GraphBuilder graph = net.graph();
    Wire width =
        net.dimension(net.x, 2)
            .sub(graph.ints(1))
            .mul(graph.ints(hop))
            .add(graph.ints(4 - 2 * pad));
    Wire image =
        net.recurrent(net.x)
            .apply(
                "Col2Im",
                Map.of("strides", Attribute.ints(1, hop), "pads", Attribute.ints(0, pad, 0, pad)),
                net.concat(0, graph.ints(1), width),
                graph.ints(1, 4));
    assertStreamsAndConverts(image.squeeze(2));
  }

  @Test
  void aGridMayChangeWithTimeButTheSampledImageMayNot() {
    Wire grid = net.recurrent(net.x).reshape(1, 2, 2, -1).transpose(0, 1, 3, 2);
    Wire image = net.weights(1, 3, 5, 5);
    assertStreams(open(image.apply("GridSample", grid).transpose(0, 1, 3, 2)), 9);

    net = new Layers(random, 17, "1", "4", "T");
    Wire sampled = net.recurrent(net.x).unsqueeze(1).apply("GridSample", net.weights(1, 2, 2, 2));
    assertThatThrownBy(open(sampled)::stream).hasMessageContainingAll("GridSample", "mixes");
  }

  @Test
  void paddingThatIsCutOffAgainAddsNoDelay() {
    Wire chomped = net.slice(net.conv(windows.strided(net.x, 2, 2, 1, 0), 3, 2, 4, 4), 2, 0, -4);
    assertThat(open(chomped).stream().timing().outputs().get("y").delay()).isZero();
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

  @Test
  void anOldOpsetStreamsButMakesNoFile() {
    net = new Layers(random, 9, "N", "4", "T");
    Wire y = net.conv(new Windows(net, random).strided(net.x, 3, 2, 1, 1), 3, 1, 1, 1);
    assertStreams(open(y), 13);
    assertThatThrownBy(() -> StateExposer.expose(net.graph().buildModel()))
        .hasMessageContaining("opset 10");
  }

  @Test
  void aLengthThatNothingNeedsIsOpened() {
    net = new Layers(random, 17, "1", "4", "12");
    assertStreams(open(net.recurrent(new Windows(net, random).strided(net.x, 3, 2, 1, 1))), 12);
  }

  @Test
  void aLengthInAReshapeIsOpenedForAStreamAndAFile() {
    net = new Layers(random, 17, "1", "4", "12");
    Wire frames = new Windows(net, random).strided(net.x, 3, 2, 1, 1);
    Model model = net.finish(net.recurrent(frames.reshape(1, 2, 2, 6).tanh().reshape(1, 4, 6)));
    Session session = Session.open(model);
    assertStreams(session, 12);
    Map<String, Tensor> inputs = chunk(12);
    Feeding.check(Feeding.exposed(model), inputs, session.run(inputs), AXES, 1, 4);
  }

  @Test
  void paddingInFrontThatDependsOnTheLengthIsRefused() {
    Map<String, Attribute> same =
        Map.of("auto_pad", Attribute.of("SAME_UPPER"), "strides", Attribute.ints(2));
    assertThatThrownBy(open(net.recurrent(net.x.apply("Conv", same, net.weights(4, 4, 3))))::stream)
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("padding in front depends on the sequence's length");
  }

  @Test
  void windowsAlongTwoOpenAxesDoNotTellWhichIsTime() {
    net = new Layers(random, 17, "1", "1", "F", "T");
    assertThatThrownBy(open(net.x.apply("Conv", net.weights(1, 1, 3, 3)))::stream)
        .hasMessageContaining("just one open axis");
  }

  @Test
  void theFirstHalfOfASequenceIsRefused() {
    Wire half = net.dimension(net.x, 2).div(net.graph().ints(2));
    Wire y = net.recurrent(net.x).apply("Slice", net.graph().ints(0), half, net.graph().ints(2));
    assertThatThrownBy(open(y)::stream).hasMessageContaining("ever more frames");
  }

  /** y[t] = x[2t − 1] + x[2t] + x[2t + 1], summed up. */
  private SessionStream movingSum() {
    net = new Layers(random, 17, "1", "1", "T");
    Wire ones = net.graph().constant("w", Tensor.of(new float[] {1, 1, 1}, 1, 1, 3));
    Wire y =
        net.x.apply(
            "Conv", Map.of("pads", Attribute.ints(1, 1), "strides", Attribute.ints(2)), ones);
    return open(y.apply("CumSum", net.scalar(2, INT64))).stream();
  }

  @Test
  void aReleasedSnapshotOfEdgePaddingRestores() {
    String released =
        "524e445300000001ce1dd4ef830ee25f46c70a703329bcba7192491c606fe161fba073598f5bfc890000"
            + "000200000001000000030000000100000001000000024040000040800000000000010000000300000001"
            + "00000001000000023f8000003f80000050adf2c8";
    net = new Layers(random, 17, "1", "1", "T");
    Wire padded =
        net.x.apply(
            "Pad", Map.of("mode", Attribute.of("edge")), net.graph().ints(0, 0, 2, 0, 0, 0));
    Wire digits = net.graph().constant("w", Tensor.of(new float[] {100, 10, 1}, 1, 1, 3));
    SessionStream stream = open(padded.apply("Conv", digits)).stream();
    // Release 0.2.0 wrote this after the frames 2, 3 and 4.
    stream.restore(HexFormat.of().parseHex(released));
    assertThat(
            stream.step(Map.of("x", Tensor.of(new float[] {5}, 1, 1, 1))).get("y").toFloatArray())
        .containsExactly(345);
  }

  @Test
  void aSnapshotOfVersion2Restores() {
    SessionStream stream = movingSum();
    stream.step(Map.of("x", Tensor.of(new float[] {1, 2, 3, 4, 5}, 1, 1, 5)));
    assertThat(HexFormat.of().formatHex(stream.snapshot())).isEqualTo(GOLDEN);
    stream = movingSum();
    stream.restore(HexFormat.of().parseHex(GOLDEN));
    assertThat(stream.finish().get("y").toFloatArray()).containsExactly(3 + 9 + 9);
  }

  @Test
  void aSnapshotWithARightChecksumAndWrongNumbersFailsCleanly() {
    SessionStream stream = movingSum();
    for (int offset = 40; offset < GOLDEN.length() / 2 - 4; offset += Integer.BYTES) {
      for (int value : new int[] {-1, 7, Integer.MAX_VALUE}) {
        ByteBuffer altered = ByteBuffer.wrap(HexFormat.of().parseHex(GOLDEN)).putInt(offset, value);
        CRC32 crc = new CRC32();
        crc.update(altered.array(), 0, altered.limit() - Integer.BYTES);
        altered.putInt(altered.limit() - Integer.BYTES, (int) crc.getValue());
        try {
          stream.restore(altered.array());
          assertThat(stream.finish().get("y").size()).isLessThan(3);
        } catch (RondoException e) {
          assertThat(e).isInstanceOfAny(InvalidDataException.class, LimitExceededException.class);
        }
      }
    }
  }
}
