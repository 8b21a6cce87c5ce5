package ai.rondo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** A script written for a released command line keeps working. */
class ReleasedCommandLineTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @ParameterizedTest
  @CsvFileSource(resources = "/released/command-line.txt", delimiter = ':')
  void aVerbKeepsItsFlagsAndTheirValues(String verb, String flags) {
    assertThat(rondo(verb, "--help")).isZero();
    List<String> today =
        printed
            .toString(UTF_8)
            .lines()
            .filter(line -> line.startsWith("  --"))
            .map(line -> line.strip().replaceFirst(" {2}.*", "").replaceFirst(" .*", "="))
            .toList();
    assertThat(today).contains(flags.split(" "));
    assertThat(rondo(verb, "--no-such-flag")).isEqualTo(2);
    assertThat(rondo(verb)).isEqualTo(2);
  }

  @Test
  void theExitCodesKeepTheirMeanings(@TempDir Path folder) throws IOException {
    GraphBuilder builder = new GraphBuilder("abs", 17);
    builder.output(
        builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "1")).apply("Abs"),
        ValueInfo.tensor("y", ElementType.FLOAT, "1"));
    ModelFiles.write(builder.buildModel(), folder.resolve("model.onnx"));
    Path data = Files.createDirectory(folder.resolve("test_data_set_0"));
    TensorFiles.write(Tensor.of(new float[] {-1}, 1), data.resolve("input_0.pb"));

    TensorFiles.write(Tensor.of(new float[] {1}, 1), data.resolve("output_0.pb"));
    assertThat(rondo("conformance", folder)).as("success").isZero();
    TensorFiles.write(Tensor.of(new float[] {2}, 1), data.resolve("output_0.pb"));
    assertThat(rondo("conformance", folder)).as("a failed comparison").isEqualTo(1);
    assertThat(rondo("run", folder.resolve("missing.onnx"))).as("bad input").isEqualTo(2);
    assertThat(rondo("no-such-verb")).as("bad usage").isEqualTo(2);
    assertThat(rondo("--version")).isZero();
  }

  private int rondo(Object... words) {
    return Commands.runInto(printed, words);
  }
}
