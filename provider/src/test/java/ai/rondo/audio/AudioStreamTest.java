package ai.rondo.audio;

import static ai.rondo.audio.AudioModels.noise;
import static ai.rondo.audio.AudioModels.play;
import static ai.rondo.audio.AudioModels.session;
import static ai.rondo.audio.AudioModels.silero;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AudioStreamTest {
  private static final AudioOptions DEFAULTS = AudioOptions.defaults();

  private final Session session = Session.open(silero(true, "state"));
  private final AudioModel model = AudioModel.of(session);

  private static AudioStream into(List<Float> heard, AudioStream stream) {
    return stream.onProbability((seconds, probability) -> heard.add(probability));
  }

  @ParameterizedTest
  @CsvSource({
    "MU_LAW, 8000",
    "A_LAW, 6000",
    "PCM_16, 16000",
    "PCM_16, 44100",
    "PCM_24, 48000",
    "PCM_32, 22051"
  })
  void neitherPacketsNorBatchesChangeABit(Encoding encoding, int rate) {
    Random random = new Random(1);
    byte[][] audio = new byte[5][rate / 4 * encoding.bytes()];
    List<List<Float>> alone = new ArrayList<>();
    List<List<Float>> together = new ArrayList<>();
    List<AudioStream> calls = new ArrayList<>();
    for (int i = 0; i < audio.length; i++) {
      random.nextBytes(audio[i]);
      alone.add(new ArrayList<>());
      together.add(new ArrayList<>());
      AudioStream whole = into(alone.get(i), model.stream(encoding, rate));
      whole.push(audio[i]);
      assertThat(whole.finish()).isFalse();
      calls.add(into(together.get(i), model.stream(encoding, rate)));
    }
    int[] sent = new int[audio.length];
    while (sent[0] < audio[0].length) {
      for (int i = 0; i < audio.length; i++) {
        int length = Math.min(audio[i].length - sent[i], random.nextInt(4 << (2 * i)));
        calls.get(i).push(audio[i], sent[i], length);
        sent[i] += length;
      }
      model.stepAll(calls);
    }
    assertThat(together).allSatisfy(heard -> assertThat(heard).hasSize(7));
    calls.forEach(AudioStream::finish);
    assertThat(together).isEqualTo(alone).doesNotHaveDuplicates();
    assertThat(calls.get(0).seconds()).isCloseTo(0.25, within(1e-4));
  }

  @Test
  void shortsAndFloatsAreTheSameAudioAndNaNIsLeftOut() {
    List<Float> heard = new ArrayList<>();
    AudioStream stream =
        into(
            heard,
            AudioModel.of(session("1 1", (graph, x) -> x.apply("Abs"))).stream(Encoding.PCM_16, 8));
    stream.push(new short[] {0, -16384}, 1, 1);
    assertThatThrownBy(() -> stream.push(new float[] {1, Float.NaN}, 0, 2))
        .hasMessageContaining("sample 2 is NaN");
    stream.push(new float[] {0.5f}, 0, 1);
    stream.push(new byte[] {0, 0x40});
    assertThatThrownBy(() -> into(heard, stream)).hasMessageContaining("before the first audio");
    assertThat(stream.finish()).isTrue();
    assertThat(heard).containsExactly(0.5f, 0.5f, 0.5f);
    assertThatThrownBy(() -> stream.push(new byte[2])).hasMessageContaining("finished");
  }

  @Test
  void aListenerThatThrowsCostsNoOtherCallAFrame() {
    List<Float> heard = new ArrayList<>();
    List<AudioStream> calls =
        List.of(
            model.stream(Encoding.MU_LAW, 8000)
                .onProbability(
                    (seconds, probability) -> {
                      throw new IllegalArgumentException("mine");
                    }),
            into(heard, model.stream(Encoding.MU_LAW, 8000)));
    calls.forEach(call -> call.push(new float[512], 0, 512));
    assertThatThrownBy(() -> model.stepAll(calls)).hasMessage("mine");
    model.stepAll(calls.subList(1, 2));
    assertThat(heard).hasSize(2);
  }

  @Test
  void warmStreamsAllocateNothing() {
    AudioModel spectral =
        AudioModel.of(session("1 33 2", (graph, x) -> x.apply("Neg")), DEFAULTS.withStft(64));
    AudioModel delayed =
        AudioModel.of(session("1 1 T", AudioStreamTest::lookAhead), DEFAULTS.withRate(8000));
    List<AudioStream> calls = new ArrayList<>();
    for (int rate : new int[] {8000, 8000, 11_025, 48_000}) {
      calls.add(model.stream(Encoding.MU_LAW, rate).onSegment((start, end) -> {}));
    }
    List<AudioStream> others =
        List.of(spectral.stream(Encoding.A_LAW, 8000), delayed.stream(Encoding.A_LAW, 8000));
    others.forEach(stream -> stream.onAudio((samples, offset, length) -> {}));
    byte[] packet = new byte[160];
    new Random(1).nextBytes(packet);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    // The vector kernels allocate until the JVM has compiled them, so this waits for one clean
    // round.
    long allocated = 1;
    long giveUp = System.nanoTime() + 60_000_000_000L;
    while (allocated > 0 && System.nanoTime() - giveUp < 0) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int tick = 0; tick < 32; tick++) {
        for (int i = 0; i < calls.size(); i++) {
          calls.get(i).push(packet);
        }
        model.stepAll(calls);
        for (int i = 0; i < others.size(); i++) {
          others.get(i).push(packet);
          others.get(i).step();
        }
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(allocated).isZero();
  }

  /** Returns its input, but only once it has seen two samples more. */
  private static Wire lookAhead(GraphBuilder graph, Wire x) {
    Wire first = graph.constant("w", Tensor.of(new float[] {1, 0, 0}, 1, 1, 3));
    return x.apply("Conv", Map.of("pads", Attribute.ints(0, 2)), first);
  }

  @Test
  void audioIsAsLongAsItsSourceEvenIfTheModelNeedsMore() {
    float[] samples = noise(1031);
    Session stacks =
        session("1 1 T", (graph, x) -> lookAhead(graph, x).transpose(0, 2, 1).reshape(0, -1, 4));
    assertThat(play(stacks, DEFAULTS, samples)).containsExactly(samples);
    assertThat(play(stacks, DEFAULTS.withFrame(7), samples)).containsExactly(samples);
    assertThat(play(session("1 100", (graph, x) -> x.apply("Identity")), DEFAULTS, samples))
        .containsExactly(samples);
  }

  @ParameterizedTest
  @EnumSource(names = {"DOUBLE", "FLOAT16"})
  void aModelMayHaveAnotherTypeAndStateItsRate(ElementType type) {
    GraphBuilder graph = new GraphBuilder("echo", 17);
    Wire x = graph.input(ValueInfo.tensor("x", type, "1", "8"));
    graph.output(x.apply("Identity"), ValueInfo.undeclared("y"));
    Model echo =
        graph.buildModel().withMetadata(new Metadata("", "", "", Map.of("sample_rate", "16000")));
    assertThat(play(Session.open(echo), DEFAULTS, noise(20)))
        .containsExactly(Tensor.of(noise(20), 20).cast(type).toFloatArray());
    assertThat(AudioModel.of(Session.open(echo)).stream(Encoding.PCM_16, 48_000).framing())
        .isEqualTo(new Framing(16_000, 8, 0));
  }

  private static Framing framing(Model model, AudioOptions options, int rate) {
    return AudioModel.of(Session.open(model), options).stream(Encoding.PCM_16, rate).framing();
  }

  @Test
  void sileroGetsTheFramingOfItsVersionAndRate() {
    Model later = silero(true, "state");
    Model fourth = silero(true, "h", "c");
    assertThat(framing(later, DEFAULTS, 8000)).isEqualTo(new Framing(8000, 256, 32));
    assertThat(framing(later, DEFAULTS, 11_025)).isEqualTo(new Framing(16_000, 512, 64));
    assertThat(framing(later, DEFAULTS.withRate(8000), 48_000))
        .isEqualTo(new Framing(8000, 256, 32));
    assertThat(framing(fourth, DEFAULTS, 8000)).isEqualTo(new Framing(8000, 256, 0));
    assertThat(framing(fourth, DEFAULTS.withFrame(1536), 44_100))
        .isEqualTo(new Framing(16_000, 1536, 0));
    assertThat(framing(silero(false, "state"), DEFAULTS, 8000))
        .as("a file that has only the network for 16 kHz")
        .isEqualTo(new Framing(16_000, 512, 64));
    for (AudioOptions wrong :
        List.of(
            DEFAULTS.withContext(0),
            DEFAULTS.withFrame(256),
            DEFAULTS.withRate(44_100),
            DEFAULTS.withStft(512))) {
      assertThatThrownBy(() -> framing(later, wrong, 16_000))
          .hasMessageContainingAll("Silero", "withFrame(512)", "withContext(32)");
    }
  }

  @Test
  void aFailureThatComesFromTheFrameSaysSo() {
    Session blocks = session("1 T", (graph, x) -> x.reshape(-1, 160));
    assertThatThrownBy(() -> play(blocks, DEFAULTS.withFrame(512).withoutState(), noise(9)))
        .hasMessageContainingAll("size of the frame", "512 samples", "[160, 320, 480]");
    Session tail =
        session("1 8", (graph, x) -> x.apply("Slice", graph.ints(2), graph.ints(8), graph.ints(1)));
    assertThatThrownBy(() -> play(tail, DEFAULTS, noise(9)))
        .hasMessageContaining("withFrame(6) AudioOptions.withContext(2)");
    assertThat(play(tail, DEFAULTS.withFrame(6).withContext(2), noise(9)))
        .containsExactly(noise(9));
  }

  @Test
  void logitsAreNoProbabilities() {
    AudioStream stream =
        AudioModel.of(session("1 1", (graph, x) -> x.apply("Neg"))).stream(Encoding.PCM_16, 8)
            .onSegment((start, end) -> {});
    stream.push(new float[] {0.5f}, 0, 1);
    assertThatThrownBy(stream::step).hasMessageContaining("is -0.5 after 0.0 seconds");
  }
}
