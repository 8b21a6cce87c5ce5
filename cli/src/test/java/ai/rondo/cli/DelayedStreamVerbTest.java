package ai.rondo.cli;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.audio.WavReader;
import ai.rondo.audio.WavWriter;
import ai.rondo.cli.Commands.Result;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code rondo stream} and {@code inspect} on models with strides and look-ahead. */
class DelayedStreamVerbTest {
  @TempDir Path folder;

  private final GraphBuilder graph = new GraphBuilder("delayed", 17);
  private final Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "N", "1", "T"));

  @BeforeEach
  void writeRows() throws IOException {
    Files.writeString(folder.resolve("s.csv"), "a\n1\n2\n3\n4\n5\n");
  }

  private Result rondo(String line) {
    ModelFiles.write(graph.buildModel(), folder.resolve("m.onnx"));
    return Commands.run(folder, line);
  }

  /** Gives three neighbouring values as the digits of one number. */
  private Wire digits(int before, int after, int stride) {
    return x.apply(
        "Conv",
        Map.of("pads", Attribute.ints(before, after), "strides", Attribute.ints(stride)),
        graph.constant("w", Tensor.of(new float[] {100, 10, 1}, 1, 1, 3)));
  }

  private void output(String name, Wire value) {
    graph.output(value, ValueInfo.undeclared(name));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " --frame 1", " --frame 2", " --frame 5"})
  void eachFrameOfTheOutputGetsARowWhateverTheStep(String frame) {
    output("y", digits(1, 1, 2));
    assertThat(rondo("stream @m.onnx --csv @s.csv" + frame).out().lines())
        .containsExactly("row,y", "1,12", "3,234", "5,450");
  }

  @Test
  void outputsOfOneRateShareTheirRows() {
    output("ahead", digits(0, 2, 1));
    output("short", digits(1, 0, 1));
    output("half", digits(1, 1, 2));
    assertThat(rondo("stream @m.onnx --csv @s.csv").err()).contains("different rates", "--fetch");
    assertThat(
            rondo("stream @m.onnx --csv @s.csv --frame 1 --fetch ahead --fetch short")
                .out()
                .lines())
        .containsExactly(
            "row,ahead,short", "1,123,12", "2,234,123", "3,345,234", "4,450,345", "5,500,");
  }

  @Test
  void aLastStepIsGivenOnceMoreAtTheEnd() {
    Wire gates = graph.constant("gates", Tensor.of(new float[] {1}, 1, 1, 1));
    Map<String, Attribute> sums = Map.of("activations", new Attribute.Texts(List.of("Relu")));
    output(
        "sum",
        graph.op("RNN", sums, 2, List.of(digits(1, 1, 1).transpose(2, 0, 1), gates, gates)).get(1));
    assertThat(rondo("stream @m.onnx --csv @s.csv --frame 3").out().lines())
        .containsExactly("row,sum", "1,135", "4,714", "6,1164");
  }

  @Test
  void noRowIsMadeFromValuesThatTheFileLacks() {
    output("y", digits(2, 0, 1).transpose(0, 2, 1).reshape(0, -1, 2));
    Result result = rondo("stream @m.onnx --csv @s.csv");
    assertThat(result.out().lines()).containsExactly("row,y[0],y[1]", "1,1,12", "3,123,234");
    assertThat(result.err()).contains("cannot end at this length");
    WavWriter.write(folder.resolve("a.wav"), 1, List.of(new float[] {0, 0.5f, 0}).iterator());
    result = rondo("stream @m.onnx --wav @a.wav --rate 1");
    assertThat(result.out().lines()).containsExactly("seconds,y[0],y[1]", "0,0,0.5");
    assertThat(result.err()).contains("cannot end at this length");
    rondo("stream @m.onnx --csv @s.csv --rate 1 --output @b.wav");
    try (WavReader written = WavReader.open(folder.resolve("b.wav"))) {
      assertThat(written.seconds()).isEqualTo(5);
    }
  }

  @Test
  void audioHasNoDelayAndLosesNoEnd() {
    Wire middle = graph.constant("middle", Tensor.of(new float[] {0, 1, 0}, 1, 1, 3));
    output("y", x.apply("Conv", Map.of("pads", Attribute.ints(1, 1)), middle));
    float[] samples = {0.5f, 0.25f, 0.125f, -0.5f, 0.25f};
    WavWriter.write(folder.resolve("a.wav"), 4, List.of(samples).iterator());
    for (String frame : List.of("", " --frame 1", " --frame 2")) {
      assertThat(rondo("stream @m.onnx --wav @a.wav --rate 4 --output @b.wav" + frame).code())
          .isZero();
      assertThat(folder.resolve("b.wav")).hasSameBinaryContentAs(folder.resolve("a.wav"));
    }
  }

  @Test
  void mistakesAreNamedAndNothingIsWritten() {
    output("y", digits(1, 1, 2));
    assertThat(rondo("stream @m.onnx --csv @s.csv --context 2").err())
        .contains("leave out --context");
    assertThat(rondo("stream @m.onnx --csv @s.csv --rate 8 --output @no.wav").err())
        .contains("1 values for every 2 samples");
    assertThat(folder.resolve("no.wav")).doesNotExist();
    assertThat(rondo("convert @m.onnx @file.onnx --streaming").code()).isZero();
    assertThat(rondo("stream @file.onnx --csv @s.csv").err()).contains("for another runtime");
  }

  @Test
  void inspectShowsTimeRateAndDelay() {
    output("y", digits(0, 2, 2));
    assertThat(rondo("inspect @m.onnx").out())
        .containsPattern(
            "input +x +time on axis 2\\s+output +y +time on axis 2 +rate 1/2 +delay [12]");
  }
}
