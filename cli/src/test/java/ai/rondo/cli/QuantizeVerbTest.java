package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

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

  @Test
  void gradientsAreRefused() {
    Path small = folder.resolve("small.onnx");
    Commands.expect(2, "convert", FORECASTER, small, "--quantize", "--gradients");
    assertThat(small).doesNotExist();
  }
}
