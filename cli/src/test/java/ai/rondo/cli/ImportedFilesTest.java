package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Takes the files that PyTorch and Keras saved for the importers' tests through the command. */
class ImportedFilesTest {
  private static final Path SAVED = Path.of("../models/src/test/resources/ai/rondo/models");

  private final Path folder;
  private final Path model;

  ImportedFilesTest(@TempDir Path folder) {
    this.folder = folder;
    this.model = folder.resolve("model.onnx");
  }

  private Path recorded(String name, String array) throws IOException {
    try (ZipFile zip = new ZipFile(SAVED.resolve(name + ".npz").toFile())) {
      Path file = folder.resolve(array + ".npy");
      Files.copy(zip.getInputStream(zip.getEntry(array + ".npy")), file);
      return file;
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "keras2/stack.h5",
        "keras3/masking.keras",
        "keras3/tokens.h5",
        "keras3/last.h5",
        "keras3/zero_output.keras",
        "keras3/convolutions.h5",
        "keras3/autoencoder.keras",
        "keras3/activations.keras"
      })
  void onnxruntimeAgreesOnAKerasModel(String name) throws IOException {
    // The format is told from the content.
    Path nameless = Files.copy(SAVED.resolve(name), folder.resolve("nameless"));
    assertThat(Commands.expect(0, "convert", nameless, model)).contains("imported a Keras");

    Path input = recorded(name.substring(0, name.indexOf('.')), "input");
    assertThat(Commands.expect(0, "check", model, "--input", "input=" + input))
        .containsPattern("output +\\S+ +largest \\w+ \\S+ +ok");
  }

  @ParameterizedTest
  @ValueSource(strings = {"wide_strides", "recogniser", "conv_lstm", "cells", "window"})
  void onnxruntimeAgreesOnAKerasGraph(String name) throws IOException {
    Commands.expect(0, "convert", SAVED.resolve("graphs/keras3/" + name + ".keras"), model);

    Path input = recorded("graphs/keras3/" + name, "x0");
    assertThat(Commands.expect(0, "check", model, "--input", "input=" + input))
        .contains("Rondo agrees with onnxruntime");
  }

  @Test
  void suggestsTheFlagsForAWholeNetwork() {
    Path file = SAVED.resolve("torch/tagger.pt");
    assertThat(Commands.expect(0, "convert", file, model))
        .contains("--embedding model.module.embed", "--head model.module.fc")
        .containsOnlyOnce("unused key: optimizer.state");
    assertThat(
            Commands.expect(
                0, "convert", file, model, "--embedding", "embed", "--head", "fc", "--last-step"))
        .contains("int64[T,N]", "float[N,5]")
        .doesNotContain("note:");
  }

  @Test
  void refusesAPartOfAHeadAndGivesTheFlagsToType() {
    String convert =
        "convert "
            + SAVED.resolve("torch/classifier.pt")
            + " @out.onnx --prefix model.rnn --embedding embed --head ";
    Commands.Result part = Commands.run(folder, convert + "head.10");
    assertThat(part.code()).isEqualTo(2);
    assertThat(folder.resolve("out.onnx")).doesNotExist();
    String ignore = "--ignore model.head.0,model.head.1,model.head.4,model.head.5,model.head.6";
    assertThat(part.err())
        .containsSubsequence("--head model.head.0,ACTIVATION,model.head.1,", ignore);

    assertThat(Commands.run(folder, convert + "head.10 " + ignore).code()).isZero();
  }

  @Test
  void refusesWhatDoesNotFitTheFile() throws IOException {
    Path keras = SAVED.resolve("keras2/last.h5");
    assertThat(Commands.expect(2, "convert", keras, model, "--head", "fc"))
        .contains("--head", "state dict");
    Path checkpoint = Files.copy(SAVED.resolve("torch/tagger.pt"), folder.resolve("tagger.pt"));
    assertThat(Commands.expect(2, "convert", keras, checkpoint)).contains("OUT is");
    assertThat(Commands.expect(2, "run", keras)).contains("rondo convert");
    Path pointer = Files.writeString(folder.resolve("a.h5"), "version https://git-lfs.github.com/");
    assertThat(Commands.expect(2, "convert", pointer, model)).contains("git lfs pull");
    assertThat(model).doesNotExist();
  }

  @Test
  void anOnnxModelMayHaveTheNameOfACheckpoint() {
    Path misnamed = folder.resolve("exported.pt");
    Commands.expect(0, "convert", SAVED.resolve("keras2/stack.h5"), misnamed);
    Path folded = folder.resolve("folded.onnx");
    assertThat(Commands.expect(0, "convert", misnamed, folded, "--fold"))
        .doesNotContain("imported");
    Commands.expect(0, "convert", folded, misnamed);
  }

  @Test
  void runTakesOmittedStatesAsZeros() throws IOException {
    Path input = recorded("torch/cell", "input");
    Path zeros = folder.resolve("zeros.npy");
    TensorFiles.write(Tensor.zeros(ElementType.FLOAT, 4, 2, 5), zeros);
    ModelFiles.write(
        NetworkBuilder.features(3)
            .recurrent(
                RecurrentStack.lstm(5).withLayers(2).withBothDirections().withInitialStates())
            .build(),
        model);

    String given =
        Commands.expect(
            0,
            "run",
            model,
            "--input",
            "input=" + input,
            "--input",
            "h0=" + zeros,
            "--input",
            "c0=" + zeros);
    assertThat(Commands.expect(0, "run", model, "--input", "input=" + input))
        .contains(List.of("\"h0\" is not given", "\"c0\" is not given"))
        .endsWith(given);
    assertThat(Commands.expect(2, "run", model))
        .contains("\"input\"")
        .doesNotContain("\"input\" is not given");
  }

  @Test
  void runDoesNotInventAMask() throws IOException {
    ModelFiles.write(
        NetworkBuilder.features(3)
            .recurrent(RecurrentStack.sru(3).withMask(RecurrentStack.Mask.CELL))
            .build(),
        model);
    assertThat(
            Commands.expect(2, "run", model, "--input", "input=" + recorded("torch/cell", "input")))
        .contains("mask");
  }
}
