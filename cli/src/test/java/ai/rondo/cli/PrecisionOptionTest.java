package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrecisionOptionTest {
  private static final Pattern GAIN =
      Pattern.compile("gain over float: [\\d.]+x .* at an error of (\\S+)");

  @TempDir Path folder;

  private Path model;

  @BeforeEach
  void writeALargeProduct() {
    GraphBuilder graph = new GraphBuilder("product", 17);
    Tensor w =
        Tensor.wrap(new Random(1).doubles(200 * 200, -1, 1).toArray(), 200, 200)
            .cast(ElementType.FLOAT);
    Wire x = graph.input(ValueInfo.tensor("x", ElementType.FLOAT, "4", "200"));
    graph.output(
        x.matMul(graph.constant("w", w)), ValueInfo.tensor("y", ElementType.FLOAT, "4", "200"));
    model = folder.resolve("product.onnx");
    ModelFiles.write(graph.buildModel(), model);
  }

  @Test
  void checkGivesTheErrorAndTheGainAndJudgesOnlyByAGivenTolerance() {
    String report = Commands.expect(0, "check", model, "--precision", "int8");
    assertThat(report).contains("Rondo agrees with onnxruntime in float");
    assumeTrue(report.contains("products: int"), "integers need the native kernels");
    assertThat(errorIn(report)).isBetween(1e-6, 2e-2);
    assertThat(Commands.expect(1, "check", model, "--precision", "int8", "--atol", "1e-4"))
        .contains("Rondo differs from onnxruntime in int8");
  }

  @Test
  void benchTimesFloatTooAndNamesEachNodesPrecision() {
    String report =
        Commands.expect(
            0, "bench", model, "--precision", "int16", "--seconds", "0.05", "--warm-up", "0");
    assertThat(report).contains("Rondo in float");
    assumeTrue(report.contains("products: int16"), "integers need the native kernels");
    assertThat(report).contains("MatMul in int16");
    assertThat(errorIn(report)).isBetween(1e-6, 5e-4);
  }

  @Test
  void anUnknownPrecisionListsTheKnownOnes() {
    assertThat(Commands.expect(2, "run", model, "--precision", "int4"))
        .contains("float, int16, int8");
  }

  private static double errorIn(String report) {
    return Double.parseDouble(GAIN.matcher(report).results().findFirst().orElseThrow().group(1));
  }
}
