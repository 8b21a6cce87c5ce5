package ai.rondo.manual;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.audio.WavReader;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.sound.sampled.AudioFileFormat;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of docs/audio.md, on a stand-in that has Silero VAD's inputs and outputs. */
class VoiceDetectionTest {
  private static List<Double> speechTimes(Path model, Path wav) {
    Session session = Session.open(model);
    SessionStream stream = session.stream(session.statePairs().require());
    float[] frame = new float[64 + 512];
    float[] speech = new float[1];
    var inputs = Map.of("input", Tensor.wrap(frame, 1, 576), "sr", Tensor.of(new long[] {16_000}));
    var outputs = Map.of("output", Tensor.wrap(speech, 1, 1));
    List<Double> seconds = new ArrayList<>();
    try (WavReader audio = WavReader.open(wav, 16_000)) {
      for (int n = 0; audio.read(frame, 64, 512) == 512; n++) {
        stream.step(inputs, outputs);
        if (speech[0] > 0.5) {
          seconds.add(n * 512 / 16_000.0);
        }
        System.arraycopy(frame, 512, frame, 0, 64); // Silero also sees the last frame's end.
      }
    }
    return seconds;
  }

  @Test
  void findsTheLoudFramesOfAStereoFileAtAnotherRate(@TempDir Path folder) throws IOException {
    // The state is the mean level, plus 0.7 of the last state, so one loud frame counts twice.
    GraphBuilder builder = new GraphBuilder("level", 17);
    Wire level =
        builder
            .input(ValueInfo.tensor("input", FLOAT, "batch", "576"))
            .apply("Abs")
            .apply("ReduceMean");
    builder.input(ValueInfo.tensor("sr", INT64));
    Wire state = builder.input(ValueInfo.tensor("state", FLOAT, "batch", "1"));
    Wire next = level.add(state.mul(builder.constant("decay", Tensor.of(new float[] {0.7f}))));
    builder.output(next, ValueInfo.undeclared("output"));
    builder.output(next, ValueInfo.undeclared("stateN"));
    ModelFiles.write(builder.buildModel(), folder.resolve("vad.onnx"));
    byte[] pcm = new byte[12 * 512 * 6];
    Arrays.fill(pcm, 12 * 512 * 2, 12 * 512 * 3, (byte) 0x60);
    AudioFormat format = new AudioFormat(48_000, 16, 2, true, false);
    try (AudioInputStream audio =
        new AudioInputStream(new ByteArrayInputStream(pcm), format, pcm.length / 4)) {
      AudioSystem.write(audio, AudioFileFormat.Type.WAVE, folder.resolve("call.wav").toFile());
    }
    assertThat(speechTimes(folder.resolve("vad.onnx"), folder.resolve("call.wav")))
        .containsExactly(0.064, 0.096);
  }
}
