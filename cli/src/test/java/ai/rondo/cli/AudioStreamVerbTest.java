package ai.rondo.cli;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.audio.WavWriter;
import ai.rondo.cli.Commands.Result;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options of {@code rondo stream} that only audio has. */
class AudioStreamVerbTest {
  private static final float[] SAMPLES = {0, 0.75f, 0.25f, 0.5f, 0, 0, 0.5f, 0};

  @TempDir Path folder;

  private Result rondo(String line) {
    return Commands.run(folder, line);
  }

  private void writeEcho(String name, String... shape) {
    GraphBuilder graph = new GraphBuilder("echo", 17);
    graph.output(
        graph.input(ValueInfo.tensor("x", FLOAT, shape)).apply("Identity"),
        ValueInfo.undeclared("y"));
    ModelFiles.write(graph.buildModel(), folder.resolve(name));
  }

  @BeforeEach
  void writeFiles() {
    writeEcho("level.onnx", "1", "1");
    writeEcho("spectrum.onnx", "1", "33", "1", "2");
    WavWriter.write(folder.resolve("a.wav"), 4, List.of(SAMPLES).iterator());
  }

  @Test
  void segmentsFollowTheirOptions() {
    String line = "stream @level.onnx --wav @a.wav --segments";
    assertThat(rondo(line).out().lines()).containsExactly("start,end", "0.22,1.03", "1.47,1.78");
    line += " --padding 0 --min-silence 0";
    assertThat(rondo(line + " --threshold 0.6").out().lines()).endsWith("0.25,0.5");
    assertThat(rondo(line + " --hysteresis 0.3 --min-speech 0.5").out().lines())
        .containsExactly("start,end", "0.25,1");
  }

  @Test
  void aChannelIsPicked() throws IOException {
    byte[] stereo = Files.readAllBytes(folder.resolve("a.wav"));
    stereo[22] = 2;
    stereo[32] = 4;
    Files.write(folder.resolve("a.wav"), stereo);
    assertThat(rondo("stream @level.onnx --wav @a.wav --channel 2").values())
        .containsExactly(0.75, 0.5, 0, 0);
    assertThat(rondo("stream @level.onnx --wav @a.wav").err()).contains("mixed down");
  }

  @Test
  void rowsAppearBeforeThePipeIsReadOn() throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    List<Long> rowsAtEachRead = new ArrayList<>();
    InputStream before = System.in;
    System.setIn(
        new ByteArrayInputStream(Files.readAllBytes(folder.resolve("a.wav"))) {
          @Override
          public synchronized int read(byte[] to, int offset, int length) {
            String text = printed.toString(StandardCharsets.UTF_8);
            rowsAtEachRead.add(text.lines().filter(line -> line.matches("\\d.*")).count());
            return super.read(to, offset, pos == 0 ? 44 : 4);
          }
        });
    try {
      assertThat(Commands.runInto(printed, "stream", folder.resolve("level.onnx"), "--wav", "-"))
          .isZero();
    } finally {
      System.setIn(before);
    }
    assertThat(rowsAtEachRead).containsExactly(0L, 0L, 2L, 4L, 6L, 8L);
  }

  @Test
  void theFlagsThatARefusalNamesGiveTheAudioBack() {
    String line = "stream @spectrum.onnx --wav @a.wav --output @b.wav";
    String advice = "--stft 64 --frame 32 --window sqrt-hann";
    assertThat(rondo(line).err()).contains(advice);
    assertThat(folder.resolve("b.wav")).doesNotExist();
    assertThat(rondo(line + " " + advice).code()).isZero();
    assertThat(folder.resolve("b.wav")).hasSameBinaryContentAs(folder.resolve("a.wav"));
    assertThat(rondo(line + " " + advice + " --gives mask").code()).isZero();
    assertThat(folder.resolve("b.wav"))
        .binaryContent()
        .isNotEqualTo(FileBytes.read(folder.resolve("a.wav")));
  }

  @Test
  void mistakesAreNamed() {
    Map.of(
            "--wav @a.wav --threshold 0.3", "--threshold needs --segments",
            "--wav @a.wav --window hann", "--window needs --stft",
            "--wav @a.wav --channel 2", "no channel 2",
            "--wav @a.wav --segments --threshold 30", "from 0 to 1",
            "--wav @a.wav --segments --output @b.wav", "--segments gives CSV",
            "--csv @a.csv --segments", "--segments needs --wav")
        .forEach(
            (line, message) -> {
              Result result = rondo("stream @level.onnx " + line);
              assertThat(result.code()).as(line).isEqualTo(2);
              assertThat(result.err()).contains(message);
            });
  }

  @Test
  void aModelWithLayersTakesOnlyTheUsualRateUnlessItsOwnIsKnown() {
    GraphBuilder graph = new GraphBuilder("layer", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "1", "1"));
    graph.output(
        x.matMul(graph.constant("w", Tensor.of(new float[] {2}, 1, 1))), ValueInfo.undeclared("y"));
    ModelFiles.write(graph.buildModel(), folder.resolve("layer.onnx"));
    Result refused = rondo("stream @layer.onnx --wav @a.wav");
    assertThat(refused.code()).isEqualTo(2);
    assertThat(refused.err()).contains("has 4 Hz", "--rate 16000");
    assertThat(rondo("stream @layer.onnx --wav @a.wav --rate 4").values()).startsWith(0, 1.5);
    WavWriter.write(folder.resolve("usual.wav"), 16_000, List.of(SAMPLES).iterator());
    assertThat(rondo("stream @layer.onnx --wav @usual.wav").values()).startsWith(0, 1.5);
    assertThat(rondo("stream @layer.onnx --wav @usual.wav --stft 960").err())
        .contains("--rate 48000");
  }

  @Test
  void aFewFeaturesAreNotTakenForSamples() {
    GraphBuilder graph = new GraphBuilder("features", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "1", "4"));
    graph.output(
        x.matMul(graph.constant("w", Tensor.of(new float[] {1, 1, 1, 1}, 4, 1))),
        ValueInfo.undeclared("y"));
    ModelFiles.write(graph.buildModel(), folder.resolve("f.onnx"));
    WavWriter.write(folder.resolve("usual.wav"), 16_000, List.of(SAMPLES).iterator());
    String line = "stream @f.onnx --wav @usual.wav";
    assertThat(rondo(line).err()).contains("features", "--frame 4");
    assertThat(rondo(line + " --frame 4").values()).containsExactly(1.5, 0.5);
  }

  @Test
  void oneChannelIsNotPouredIntoTwo() {
    writeEcho("stereo.onnx", "1", "2", "4");
    String line = "stream @stereo.onnx --wav @a.wav";
    assertThat(rondo(line).err()).contains("several channels", "--stft none");
    assertThat(rondo(line + " --stft none").code()).isZero();
  }

  @Test
  void aFloatNamedRateIsNotGivenTheSampleRate() {
    GraphBuilder graph = new GraphBuilder("knob", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "1", "1"));
    graph.output(x.mul(graph.input(ValueInfo.tensor("rate", FLOAT))), ValueInfo.undeclared("y"));
    ModelFiles.write(graph.buildModel(), folder.resolve("knob.onnx"));
    Result result = rondo("stream @knob.onnx --wav @a.wav --stateless");
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err()).contains("rate: float", "--input");
  }
}
