package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QuantizeVerbTest {
  private static final Path FORECASTER = Path.of("../models/samples/forecaster.onnx");

  @TempDir Path folder;

  @Test
  void theReportGivesTheSizesAndTheError() throws IOException {
    Path small = folder.resolve("small.onnx");
    String report = Commands.expect(0, "convert", FORECASTER, small, "--quantize");
    assertThat(Files.size(small)).isLessThan(Files.size(FORECASTER) / 2);
    assertThat(report.replace(",", ""))
        .contains(Files.size(small) + " after")
        .containsPattern("output +\\d\\.\\d\\de-0[3-5] ");
    assertThat(Commands.expect(0, "check", small)).contains("Rondo agrees");
  }

  @Test
  void exposedStatesStartAsZerosWhenLeftOut() {
    Path small = folder.resolve("small.onnx");
    Commands.expect(0, "convert", FORECASTER, small, "--streaming", "--quantize");
    assertThat(Commands.expect(0, "run", small, "--input", "input=../models/samples/series.csv"))
        .contains("state_h_0_out");
  }

  /** The weights of the large input round to 0 beside that of the small one. */
  @Test
  void aModelThatIsFarOffIsNotWritten() {
    Path model = folder.resolve("m.onnx");
    Path small = folder.resolve("small.onnx");
    Path x = folder.resolve("x.npy");
    Tensor weights = Tensor.of(new float[] {1, 1e-3f, 1e-3f, 1e-3f}, 1, 4);
    ModelFiles.write(NetworkBuilder.features(4).linearWithoutBias(weights).build(), model);
    TensorFiles.write(Tensor.of(new float[] {1, 900, 1000, 1100}, 1, 1, 4), x);
    assertThat(Commands.expect(1, "convert", model, small, "--quantize", "--input", "input=" + x))
        .contains("100.00%", "is not written", "--any-error");
    assertThat(small).doesNotExist();
    Commands.expect(
        0, "convert", model, small, "--quantize", "--input", "input=" + x, "--any-error");
    assertThat(small).exists();
  }

  @Test
  void gradientsAreRefused() {
    Path small = folder.resolve("small.onnx");
    Commands.expect(2, "convert", FORECASTER, small, "--quantize", "--gradients");
    assertThat(small).doesNotExist();
  }
}
