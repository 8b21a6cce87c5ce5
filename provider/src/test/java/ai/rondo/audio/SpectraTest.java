package ai.rondo.audio;

import static ai.rondo.audio.AudioModels.noise;
import static ai.rondo.audio.AudioModels.play;
import static ai.rondo.audio.AudioModels.session;
import static ai.rondo.audio.AudioModels.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpectraTest {
  private static final AudioOptions STFT = AudioOptions.defaults().withStft(64);
  private static final float[] SAMPLES = noise(301);

  private static void assertGain(float gain, Session session, AudioOptions options) {
    float[] expected = SAMPLES.clone();
    for (int i = 0; i < expected.length; i++) {
      expected[i] *= gain;
    }
    assertThat(play(session, options, SAMPLES)).containsExactly(expected, within(2e-6f));
  }

  private static Session echo(String shape) {
    return session(shape, (graph, x) -> x.apply("Identity"));
  }

  @ParameterizedTest
  @CsvSource({
    "1 33 1 2, 64, 32, SQRT_HANN",
    "1 2 33, 64, 16, HANN",
    "N 33, 64, 24, HANN",
    "1 1 31 2, 60, 60, NONE",
    "32 2, 63, 20, SQRT_HANN"
  })
  void aSpectrumTurnsBackIntoItsAudio(String shape, int size, int hop, Window window) {
    assertGain(
        0.5f,
        session(shape, (graph, x) -> times(graph, x, 0.5f)),
        STFT.withStft(size).withFrame(hop).withWindow(window));
  }

  @Test
  void theSpectrumIsThatOfTheWindowedFrameAndItsContext() {
    List<float[]> spectra = new ArrayList<>();
    AudioStream stream =
        AudioModel.of(echo("2 33"), STFT.withFrame(16).withWindow(Window.HANN)).stream(
                Encoding.FLOAT_32, 8000)
            .onOutputs(
                (seconds, outputs) ->
                    spectra.add(Objects.requireNonNull(outputs.get("y")).toFloatArray()));
    stream.push(SAMPLES, 0, 40);
    stream.finish();
    float[] expected = new float[66];
    for (int bin = 0; bin < 33; bin++) {
      for (int t = 32; t < 64; t++) {
        double value = SAMPLES[t - 32] * (0.5 - 0.5 * Math.cos(2 * Math.PI * t / 64));
        expected[bin] += (float) (value * Math.cos(2 * Math.PI * bin * t / 64));
        expected[33 + bin] -= (float) (value * Math.sin(2 * Math.PI * bin * t / 64));
      }
    }
    assertThat(spectra).hasSize(2);
    assertThat(spectra.get(1)).containsExactly(expected, within(1e-5f));
  }

  @Test
  void aMaskIsMultipliedIn() {
    Session real = session("1 1 33", (graph, x) -> times(graph, x, 0).sigmoid());
    assertGain(0.5f, real, STFT);
    assertThat(play(real, STFT.withMask(false), SAMPLES))
        .isNotEqualTo(play(real, STFT.withMask(true), SAMPLES));
    Tensor minusHalf = Tensor.of(new float[] {-0.5f, 0}, 2);
    assertGain(
        -0.5f,
        session("1 33 2", (graph, x) -> times(graph, x, 0).add(graph.constant("c", minusHalf))),
        STFT);
  }

  @ParameterizedTest
  @CsvSource({"1 33", "1 33 2"})
  void anOutputThatCouldBeAMaskOrASpectrumIsRefused(String shape) {
    Tensor two = Tensor.of(new float[] {2}, 1);
    Session unclear = session(shape, (graph, x) -> x.add(graph.constant("c", two)));
    assertThatThrownBy(() -> play(unclear, STFT, SAMPLES))
        .hasMessageContainingAll("mask or a new spectrum", "withMask(true)");
    assertThat(play(unclear, STFT.withMask(true), SAMPLES)).hasSameSizeAs(SAMPLES);
  }

  @Test
  void aModelThatDividesBySilenceIsNamedAsTheCause() {
    Session dividing = session("1 33", (graph, x) -> x.div(x));
    assertThatThrownBy(() -> play(dividing, STFT, new float[200]))
        .hasMessageContainingAll("is NaN after 0.0 seconds", "exactly 0");
  }

  @Test
  void aMaskThatLooksAheadMeetsItsOwnFrame() {
    Session late =
        session(
            "1 33 T",
            (graph, x) -> {
              float[] first = new float[33 * 3];
              for (int bin = 0; bin < 33; bin++) {
                first[3 * bin] = 1;
              }
              Wire w = graph.constant("w", Tensor.of(first, 33, 1, 3));
              return x.apply(
                      "Conv", Map.of("pads", Attribute.ints(0, 2), "group", Attribute.of(33)), w)
                  .tanh();
            });
    assertThat(play(late, STFT, SAMPLES))
        .containsExactly(
            play(session("1 33", (graph, x) -> x.tanh()), STFT, SAMPLES), within(1e-6f));
  }

  @ParameterizedTest
  @CsvSource({"1 257 1 2, 512", "N 161, 320", "1 2 1 201, 400", "1 1 481, 960"})
  void samplesAreNeverPouredIntoASpectrum(String shape, int size) {
    assertThatThrownBy(() -> play(echo(shape), AudioOptions.defaults(), SAMPLES))
        .hasMessageContainingAll("shape of a spectrum", "withStft(" + size + ")");
    assertThatThrownBy(() -> play(echo(shape), STFT, SAMPLES))
        .hasMessageContainingAll("33 bins", "withStft(" + size + ")");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1 441", "1 256", "1 3"})
  void otherSizesTakeSamples(String shape) {
    assertGain(1, echo(shape), AudioOptions.defaults());
  }

  @Test
  void samplesMayBeInsistedOnAndWindowsMustOverlap() {
    assertGain(1, echo("1 257"), AudioOptions.defaults().withoutStft());
    assertThatThrownBy(() -> play(echo("33 2"), STFT.withFrame(64), SAMPLES))
        .hasMessageContaining("overlap too little");
    assertThatThrownBy(() -> play(echo("33 2"), STFT.withFrame(65), SAMPLES))
        .hasMessageContaining("at most that size");
  }
}
