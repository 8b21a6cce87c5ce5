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
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A script that follows the latest release's help keeps working. A break passes only if a
 * "Breaking:" item of the changelog names it, as `VERB --flag` or `rondo VERB`.
 */
class ReleasedCommandLineTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @ParameterizedTest
  @CsvFileSource(resources = "/released/command-line.txt", delimiter = ':')
  void aVerbKeepsItsFlagsAndTheirValues(String verb, String flags) throws IOException {
    if (isAnnounced("`rondo " + verb + "`")) {
      return;
    }
    assertThat(rondo(verb, "--help")).isZero();
    List<String> today =
        printed
            .toString(UTF_8)
            .lines()
            .filter(line -> line.startsWith("  --"))
            .map(line -> line.strip().replaceFirst(" {2}.*", ""))
            .flatMap(ReleasedCommandLineTest::forms)
            .toList();
    for (String flag : flags.split(" ", -1)) {
      if (!isAnnounced("`" + verb + " " + flag.replaceFirst("=$", "").replace('=', ' ') + "`")) {
        assertThat(today).as("the flags of " + verb).contains(flag);
      }
    }
    assertThat(rondo(verb, "--no-such-flag")).isEqualTo(2);
    assertThat(rondo(verb)).isEqualTo(2);
  }

  /** Turns "--header yes|no" into "--header=", "--header=yes" and "--header=no". */
  private static Stream<String> forms(String usage) {
    String[] parts = usage.split(" ", 2);
    return parts.length == 1
        ? Stream.of(usage)
        : Stream.of(("|" + parts[1]).split("\\|", -1)).map(value -> parts[0] + "=" + value);
  }

  /** Returns whether an item that starts with "Breaking:" in the newest version has this text. */
  private static boolean isAnnounced(String text) throws IOException {
    String newest = Files.readString(Path.of("../CHANGELOG.md")).split("(?m)^## ", -1)[1];
    return Stream.of(newest.split("(?m)^(?=[-#])", -1))
        .anyMatch(
            item -> item.startsWith("- Breaking:") && item.replaceAll("\\s+", " ").contains(text));
  }

  /** The help lists these values only in prose, but the error for a wrong one lists them all. */
  @ParameterizedTest
  @CsvSource({
    "train @m --output @o --loss, mse mae huber cross-entropy bce bce-logits ctc",
    "train @m --output @o --optimizer, adam adamw sgd",
    "conformance --engine, rondo onnxruntime plugin"
  })
  void aFlagKeepsItsChoices(String command, String choices, @TempDir Path folder) {
    assertThat(Commands.run(folder, command + " unknown").err()).contains(choices.split(" ", -1));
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
