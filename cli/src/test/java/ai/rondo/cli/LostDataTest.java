package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.audio.WavWriter;
import ai.rondo.cli.Commands.Result;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No command destroys what it reads, and a failed run replaces nothing. */
class LostDataTest {
  private static final String TRAIN = "train @m.onnx --csv @data/rows.csv --window 4 ";
  private static final String ONE_STEP = "--optimizer sgd --batch 100 --epochs 1 --learning-rate ";

  /** A model whose output W is an initializer of two floats, which lie in the file "w". */
  private static final String EXTERNAL =
      "08083a2e1201672a18080210014201576a0d0a086c6f636174696f6e1201"
          + "777001620f0a0157120a0a08080112040a02080242021011";

  @TempDir Path folder;

  @BeforeEach
  void writeFiles() throws IOException {
    Path data = Files.createDirectory(folder.resolve("data"));
    StringBuilder rows = new StringBuilder("value\n");
    for (int t = 0; t < 60; t++) {
      rows.append(Math.sin(t / 2.0)).append('\n');
    }
    Files.writeString(data.resolve("rows.csv"), rows);
    Files.createSymbolicLink(folder.resolve("link"), data);
    Files.createSymbolicLink(folder.resolve("soft.csv"), data.resolve("rows.csv"));
    Files.createLink(folder.resolve("hard.csv"), data.resolve("rows.csv"));
    Files.createSymbolicLink(folder.resolve("dangling"), Path.of("data/new.onnx"));
    Files.createSymbolicLink(folder.resolve("deep"), Files.createDirectory(data.resolve("sub")));
    Files.copy(
        Path.of("../models/src/test/resources/ai/rondo/models/torch/projected.pt"),
        folder.resolve("model.bin"));
    ModelFiles.write(
        NetworkBuilder.features(1).recurrent(RecurrentStack.gru(4)).lastStep().linear(1).build(),
        folder.resolve("m.onnx"));
    WavWriter.write(data.resolve("a.wav"), 8000, List.of(new float[8]).iterator());
    TensorFiles.write(Tensor.zeros(ElementType.FLOAT, 3, 1, 1), data.resolve("output.npy"));
    Path dataSet = Files.createDirectories(folder.resolve("case/test_data_set_0"));
    Files.write(folder.resolve("case/model.onnx"), HexFormat.of().parseHex(EXTERNAL));
    Files.write(folder.resolve("case/w"), new byte[8]);
    Files.writeString(folder.resolve("case/data.json"), "{}");
    TensorFiles.write(Tensor.zeros(ElementType.FLOAT, 2), dataSet.resolve("output_0.pb"));
  }

  @ParameterizedTest
  @CsvSource({
    "stream @m.onnx --csv @link/rows.csv --output @data/rows.csv, also read as --csv",
    "stream @m.onnx --csv @data/rows.csv --output @soft.csv, also read as --csv",
    "stream @m.onnx --csv @data/rows.csv --output @hard.csv, also read as --csv",
    "stream @m.onnx --csv @data/rows.csv --output @deep/../rows.csv, also read as --csv",
    "stream @m.onnx --csv @data/rows.csv --output @./m.onnx, also read as MODEL",
    "stream @m.onnx --wav @link/a.wav --frame 1 --output @data/a.wav, also read as --wav",
    "stream @m.onnx --wav @link/a.wav --input h=@soft.csv --output @hard.csv, also read as --input",
    "convert @model.bin @model.bin, also read as IN",
    "convert @m.onnx @model.bin, expected the name of an ONNX model",
    "convert @m.onnx @m.onnx --quantize, also read as IN",
    "convert @m.onnx @hard.csv --fold --input input=@soft.csv, also read as --input",
    "convert @case/model.onnx @case/w, holds the weights of",
    "run @m.onnx --input input=@link/output.npy --output @data, also read as --input",
    "forecast @m.onnx --csv @soft.csv --plot @link/rows.csv, also read as --csv",
    "conformance @case --junit @case/model.onnx, also read as the case's file",
    "conformance @case --junit @case/data.json, also read as the case's file",
    "conformance @case --junit @case/test_data_set_0/output_0.pb, also read as the case's file",
    "conformance @case --junit @case/w, holds the weights of",
    TRAIN + "--output @link/rows.csv, also read as --csv",
    TRAIN + "--output @new.onnx --curve @m.onnx, also read as MODEL",
    TRAIN + "--output @new.onnx --checkpoint @m.onnx, also read as MODEL",
    TRAIN + "--output @data/new.onnx --curve @link/new.onnx, also written as --output",
    TRAIN + "--output @data/new.onnx --checkpoint @dangling, also written as --output",
    TRAIN + "--output @new.onnx --checkpoint @NEW.onnx, also written as --output",
    "train @case/model.onnx --csv @soft.csv --output @case/w, holds the weights of",
    "train @m.onnx --of a --of b --mask b=@soft.csv --output @hard.csv, also read as --mask",
    TRAIN + "--output @m.onnx --optimizer sgd --learning-rate 1e12, stays as it was",
    TRAIN + "--output @m.onnx " + ONE_STEP + "1e6, training has diverged",
    TRAIN + "--output @model.bin " + ONE_STEP + "1e6, training has diverged",
    TRAIN + "--output @new.onnx --curve @model.bin " + ONE_STEP + "1e6, training has diverged",
    TRAIN + "--output @m.onnx " + ONE_STEP + "0.7, made the loss 1.",
    TRAIN + "--output @model.bin " + ONE_STEP + "1.5, times as large",
  })
  void aRefusedCommandChangesNoFile(String command, String message) throws IOException {
    expectRefusal(command, message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "conformance @case --junit @case/report.xml",
        "convert @case/model.onnx @case/whole.onnx",
        "run @m.onnx --input input=@data/rows.csv --output @data",
        TRAIN + "--output /dev/null --curve /dev/null --checkpoint /dev/null"
      })
  void aCommandMayReplaceItsOwnEarlierResult(String command) {
    for (int run = 0; run < 2; run++) {
      Result result = Commands.run(folder, command);
      assertThat(result.code()).as(result.err()).isZero();
    }
  }

  @Test
  void trainingInPlaceGivesWhatTrainingToANewFileDoes() {
    assertThat(Commands.run(folder, TRAIN + "--output @new.onnx").code()).isZero();
    assertThat(Commands.run(folder, TRAIN + "--output @m.onnx").code()).isZero();
    assertThat(folder.resolve("m.onnx")).hasSameBinaryContentAs(folder.resolve("new.onnx"));
  }

  @Test
  void aRunThatDoublesTheLossFailsButKeepsItsResult() {
    Result result = Commands.run(folder, TRAIN + "--output @new.onnx " + ONE_STEP + "1.5");
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err()).contains("times as large");
    assertThat(folder.resolve("new.onnx")).exists();
  }

  @Test
  void anEarlierRunsCheckpointIsKept() throws IOException {
    String command = TRAIN + "--checkpoint @run.checkpoint --output @new.onnx --epochs ";
    assertThat(Commands.run(folder, command + "2").code()).isZero();
    expectRefusal(command + "1", "exists already; go on from it with --resume");
  }

  @Test
  void theLastGoodWeightsPrecedeTheDivergence() {
    String command = TRAIN + "--output @new.onnx --checkpoint @c " + ONE_STEP + "1e6";
    assertThat(Commands.run(folder, command).code()).isEqualTo(2);
    Map<String, Tensor> input = Map.of("input", Tensor.of(new float[] {1, 2}, 2, 1, 1));
    assertThat(Session.open(folder.resolve("new.onnx")).run(input))
        .isEqualTo(Session.open(folder.resolve("m.onnx")).run(input));
    assertThat(folder.resolve("c")).doesNotExist();
  }

  @Test
  void everyOptionThatTakesAPathIsGuarded() {
    assertThat(Main.VERBS.stream().flatMap(verb -> verb.options().stream()))
        .filteredOn(option -> option.hasArg() && option.getArgName().matches(".*(FILE|DIR).*"))
        .isNotEmpty()
        .hasOnlyElementsOfType(FileOption.class);
  }

  private void expectRefusal(String command, String message) throws IOException {
    Map<Path, String> before = contents();
    Result result = Commands.run(folder, command);
    assertThat(result.err()).contains(message);
    assertThat(result.code()).isEqualTo(2);
    assertThat(contents()).isEqualTo(before);
  }

  private Map<Path, String> contents() throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
      }
    }
    return contents;
  }
}
