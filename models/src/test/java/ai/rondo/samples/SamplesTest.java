package ai.rondo.samples;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.graph.Node;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The files in models/samples do their jobs on series that they were not trained on. */
class SamplesTest {
  private static Path file(String name) {
    Path inModule = Path.of("samples", name);
    return Files.exists(inModule) ? inModule : Path.of("models", "samples", name);
  }

  private static double error(Tensor output, Tensor target) {
    double[] y = output.toDoubleArray();
    double[] t = target.toDoubleArray();
    return IntStream.range(0, t.length)
        .mapToDouble(i -> Math.pow(y[i] - t[i], 2))
        .average()
        .orElseThrow();
  }

  private static double error(String name, Samples.Batch batch) {
    return error(
        Session.open(file(name)).run(Map.of("input", batch.input())).get("output"), batch.target());
  }

  @Test
  void theForecasterBeatsRepeatingTheLastValue() {
    Samples.Batch batch = Samples.forecasting(new Random(99));
    double[] input = batch.input().toDoubleArray();
    double[] last = new double[batch.target().size()];
    Arrays.setAll(last, row -> input[(row + 1) * Samples.WINDOW - 1]);
    assertThat(error("forecaster.onnx", batch))
        .isLessThan(error(Tensor.of(last, last.length), batch.target()) / 10);
  }

  @Test
  void theDenoiserIsAWeightNormalisedSruThatRemovesMostOfTheNoise() {
    assertThat(ModelFiles.read(file("denoiser.onnx")).graph().nodes())
        .extracting(Node::opType)
        .contains("SRU", "WeightNorm");
    Samples.Batch batch = Samples.denoising(new Random(99));
    assertThat(error("denoiser.onnx", batch))
        .isLessThan(error(batch.input(), batch.target()) / 2.5);
  }
}
