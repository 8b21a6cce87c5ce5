package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.cli.Commands.Result;
import ai.rondo.data.Fit;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.chart.LossChart;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

/** {@code rondo train}, and the gradients of {@code convert} and {@code inspect}. */
class TrainVerbTest {
  @TempDir Path folder;
  private boolean watched;

  /** Runs a command line, in which {@code @} stands for the temporary folder. */
  private Result rondo(String line) {
    return Commands.run(folder, line, watched);
  }

  private void write(NetworkBuilder network) {
    ModelFiles.write(network.build(), folder.resolve("m.onnx"));
  }

  @BeforeEach
  void writeSeriesAndModel() throws IOException {
    StringBuilder csv = new StringBuilder("day,sine,cosine\n");
    for (int t = 0; t < 120; t++) {
      csv.append("d" + t + "," + Math.sin(t / 2.0) + "," + Math.cos(t / 2.0) + "\n");
    }
    Files.writeString(folder.resolve("s.csv"), csv);
    write(
        NetworkBuilder.features(2)
            .recurrent(RecurrentStack.gru(6).withLayers(2).withDropout(0.1f))
            .lastStep()
            .linear(2));
  }

  @Test
  void refusesToResumePastTheLastEpoch() {
    String command =
        "train @m.onnx --csv @s.csv --window 3 --output @out.onnx --checkpoint @c --epochs ";
    assertThat(rondo(command + "2").code()).isZero();
    assertThat(rondo(command + "1 --resume").err())
        .contains("--epochs is 1, expected at least the checkpoint's 2");
  }

  @Test
  void aFixedBatchIsValidatedOnAWholeOne() {
    Model model = ModelFiles.read(folder.resolve("m.onnx"));
    ModelFiles.write(
        model.withGraph(
            model
                .graph()
                .withInputs(List.of(ValueInfo.tensor("input", ElementType.FLOAT, "T", "20", "2")))),
        folder.resolve("m.onnx"));
    Result result =
        rondo(
            "train @m.onnx --csv @s.csv --window 3 --batch-axis input=1 --epochs 1 --output"
                + " @out.onnx");
    assertThat(result.validationLosses()).singleElement().matches(Double::isFinite);
    assertThat(result.out()).contains("validating on 20");
  }

  @Test
  void forecastsASeriesInEveryLayout() {
    String command =
        "train @m.onnx --csv @s.csv --window 5 --batch 8 --epochs 6 --learning-rate 0.03 --output"
            + " @out.onnx";
    for (SequenceLayout layout : SequenceLayout.values()) {
      write(
          NetworkBuilder.features(2)
              .layout(layout)
              .recurrent(RecurrentStack.gru(6))
              .lastStep()
              .linear(3));
      assertThat(rondo(command + " --target-columns sine --horizon 3").validationLosses().get(5))
          .as("three steps ahead, " + layout)
          .isLessThan(0.01);
      write(
          NetworkBuilder.features(2)
              .layout(layout)
              .recurrent(RecurrentStack.gru(6).withInitialStates())
              .linear(2));
      assertThat(rondo(command).validationLosses().get(5))
          .as("at every step, " + layout)
          .isLessThan(0.02);
    }
  }

  @Test
  void theSavedForecasterPredictsTheRowAfterItsWindow() {
    rondo(
        "train @m.onnx --csv @s.csv --window 4 --batch 8 --learning-rate 0.03 --output @out.onnx");
    float[] window = new float[8];
    for (int t = 0; t < 4; t++) {
      window[2 * t] = (float) Math.sin(t / 2.0);
      window[2 * t + 1] = (float) Math.cos(t / 2.0);
    }
    double[] next =
        Session.open(folder.resolve("out.onnx"))
            .run(Map.of("input", Tensor.of(window, 4, 1, 2)))
            .get("output")
            .toDoubleArray();
    assertThat(Math.hypot(next[0] - Math.sin(2), next[1] - Math.cos(2))).isLessThan(0.2);
  }

  @Test
  void theProgressBarShowsOnlyOnATerminal() {
    String command = "train @m.onnx --csv @s.csv --window 4 --epochs 1 --output @out.onnx";
    assertThat(rondo(command).err()).contains("note: predicting").doesNotContain("\r", "%");
    watched = true;
    assertThat(rondo(command).err()).contains("epoch 1/1 100%");
  }

  @Test
  void targetsComeFromCsvAsInputsDo() throws IOException {
    write(NetworkBuilder.embedding(4, 4).layout(SequenceLayout.BATCH_FIRST).lastStep().linear(2));
    StringBuilder tokens = new StringBuilder("first;second\n");
    StringBuilder labels = new StringBuilder("date;label\n");
    for (int row = 0; row < 20; row++) {
      tokens.append(row % 3 + ";" + row % 4 + "\n");
      labels.append("2024-01-" + (30 - row) + ";" + row % 4 / 2 + "\n");
    }
    Files.writeString(folder.resolve("x.csv"), tokens);
    Files.writeString(folder.resolve("y.csv"), labels);
    Result result =
        rondo(
            "train @m.onnx --input input=@x.csv --target @y.csv --delimiter ; --loss cross-entropy"
                + " --learning-rate 0.2 --validation 0.2 --report --output @out.onnx");
    assertThat(result.err()).contains("y.csv: read as int64[20] for the target");
    assertThat(result.out()).contains("held-out accuracy 1.0");
  }

  @Test
  void dataFarFromTheModelsScaleIsRefused() throws IOException {
    String command = "train @m.onnx --csv @s.csv --window 2 --epochs 1 --output @out.onnx";
    assertThat(rondo(command).err()).doesNotContain("scale");
    Files.writeString(folder.resolve("s.csv"), "a,b\n" + "410,530\n".repeat(9));
    assertThat(rondo(command).code()).isEqualTo(2);
    assertThat(rondo(command).err()).contains("will saturate its GRU", "--any-scale");
    assertThat(rondo(command + " --any-scale").code()).isZero();
    assertThat(rondo("run @m.onnx --input input=@s.csv").err()).contains("will saturate its GRU");
    String forecast = "forecast @out.onnx --csv @s.csv";
    assertThat(rondo(forecast).err()).contains("will saturate its GRU", "--any-scale");
    assertThat(rondo(forecast).code()).isEqualTo(2);
    assertThat(rondo(forecast + " --any-scale").code()).isZero();
    write(NetworkBuilder.features(2).linear(2).recurrent(RecurrentStack.gru(2)).lastStep());
    assertThat(rondo("forecast @m.onnx --csv @s.csv --window 2").err())
        .contains("whose outputs are around", "--any-scale");
  }

  @Test
  void aTunedModelRemembersItsWindowAndColumns() {
    String data = " --csv @s.csv";
    String flags = " --window 3 --columns cosine,sine";
    String train = data + " --epochs 1 --output @";
    assertThat(rondo("train @m.onnx" + flags + train + "out.onnx").code()).isZero();
    Result plain = rondo("forecast @out.onnx" + data);
    assertThat(plain.out()).startsWith("step,cosine,sine");
    assertThat(plain.out()).isEqualTo(rondo("forecast @out.onnx" + data + flags).out());
    assertThat(plain.out()).isNotEqualTo(rondo("forecast @out.onnx" + data + " --window 9").out());
    rondo("train @out.onnx" + train + "a.onnx");
    rondo("train @out.onnx" + flags + train + "b.onnx");
    assertThat(folder.resolve("a.onnx")).hasSameBinaryContentAs(folder.resolve("b.onnx"));
  }

  @Test
  void aModelAndANewOneReadASeriesAlike() throws IOException {
    StringBuilder csv = new StringBuilder("row,unique_id,sine,cosine\n");
    for (int t = 0; t < 40; t++) {
      csv.append(
          t + ",shop" + t / 20 + "," + (t == 5 ? "" : Math.sin(t)) + "," + Math.cos(t) + "\n");
    }
    Files.writeString(folder.resolve("s.csv"), csv);
    for (String model : List.of("@m.onnx", "--new gru")) {
      Result result =
          rondo(
              "train "
                  + model
                  + " --csv @s.csv --window 4 --epochs 1 --schedule cosine --output @out.onnx");
      assertThat(result.code()).as(result.err()).isZero();
      assertThat(result.err()).contains("predicting [sine, cosine] from [sine, cosine]", "shop0");
    }
  }

  @Test
  void learnsLabelsFromTimeFirstArrays() {
    write(NetworkBuilder.embedding(4, 4).recurrent(RecurrentStack.lstm(6)).linear(4));
    long[] tokens = new Random(1).longs(3 * 40, 0, 4).toArray();
    TensorFiles.write(Tensor.of(tokens, 3, 40), folder.resolve("x.npy"));
    TensorFiles.write(
        Tensor.of(Arrays.stream(tokens).map(token -> token == 0 ? 9 : token - 1).toArray(), 3, 40),
        folder.resolve("y.npy"));
    Result result =
        rondo(
            "train @m.onnx --input input=@x.npy --target @y.npy --loss cross-entropy --padding 9"
                + " --batch 6 --learning-rate 0.05 --output @out.onnx");
    assertThat(result.validationLosses().get(9)).isLessThan(0.1);
    assertThat(result.err()).contains("40 samples along axis 1");
    assertThat(result.out()).contains("on 36 samples, validating on 4");
  }

  @Test
  void aResumedRunWritesTheSameBytes() {
    String command = "train @m.onnx --csv @s.csv --window 4 --accumulate 3 --seed 5";
    rondo(command + " --epochs 4 --output @whole.onnx --curve @whole.svg");
    command += " --checkpoint @run.checkpoint";
    rondo(command + " --epochs 2 --output @out.onnx");
    assertThat(
            rondo(command + " --epochs 4 --resume --output @out.onnx --curve @out.svg")
                .validationLosses())
        .hasSize(2);
    assertThat(folder.resolve("out.onnx")).hasSameBinaryContentAs(folder.resolve("whole.onnx"));
    assertThat(folder.resolve("out.svg")).hasSameBinaryContentAs(folder.resolve("whole.svg"));
    assertThat(rondo(command + " --resume --batch 7 --output @out.onnx").err())
        .contains("expected this run's");
  }

  @Test
  void aDivergingRunStopsAndWritesFiniteWeights() {
    Result result =
        rondo(
            "train @m.onnx --csv @s.csv --window 4 --optimizer sgd --learning-rate 1e12 --output"
                + " @out.onnx");
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err()).contains("last good weights", "rondo: at step");
    assertThat(ModelFiles.read(folder.resolve("out.onnx")).graph().initializers().values())
        .allMatch(weight -> Arrays.stream(weight.toDoubleArray()).allMatch(Double::isFinite));
  }

  @Test
  void namesStayTextInTheCurve() throws Exception {
    Path file = folder.resolve("c.svg");
    LossChart.of("</title><script>&\u001b", List.of(new Fit.Epoch(1, 1, Double.NaN))).write(file);
    String svg = Files.readString(file);
    Document document =
        DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
    assertThat(document.getElementsByTagName("script").getLength()).isZero();
    assertThat(document.getElementsByTagName("polyline").getLength()).isOne();
    assertThat(svg).doesNotContain("NaN");
  }

  @Test
  void mistakesAreNamedAndNothingIsWritten() {
    Map.of(
            "", "there is no data",
            " --csv @s.csv --window 200", "has 120 rows, expected at least 201",
            " --csv @s.csv --columns sine", "\"input\"",
            " --csv @s.csv --horizon 2", "the target is double[32,4], expected [32,2]",
            " --csv @s.csv --momentum 0.5", "--momentum needs --optimizer sgd",
            " --csv @s.csv --validation 0.999", "0 are left for training",
            " --csv @s.csv --target @y.npy", "cannot go with --csv",
            " --csv @s.csv --resume", "--resume needs --checkpoint",
            " --csv @s.csv --curve @none/c.svg", "a folder that exists",
            " --csv @s.csv --freeze decoder*", "no weight to freeze")
        .forEach(
            (options, message) -> {
              Result result = rondo("train @m.onnx --output @out.onnx" + options);
              assertThat(result.code()).as(options).isEqualTo(2);
              assertThat(result.err()).contains(message);
            });
    assertThat(folder.resolve("out.onnx")).doesNotExist();
  }

  @Test
  void convertWritesTheGradientGraph() {
    assertThat(rondo("convert @m.onnx @g.onnx --gradients --by input,linear.bias").code()).isZero();
    Map<String, Tensor> inputs =
        Map.of(
            "input",
            Tensor.zeros(ElementType.FLOAT, 3, 1, 2),
            "seed_output",
            Tensor.of(new float[] {2, 3}, 1, 2));
    assertThat(Session.open(folder.resolve("g.onnx")).run(inputs))
        .containsOnlyKeys("output", "grad_input", "grad_linear.bias")
        .containsEntry("grad_linear.bias", Tensor.of(new float[] {2, 3}, 2));
    assertThat(rondo("convert @m.onnx @g.onnx --gradients --portable").err())
        .contains("cannot go with --gradients");
    assertThat(rondo("convert @m.onnx @g.onnx --by input").err()).contains("needs --gradients");
  }

  @Test
  void inspectCountsEachPass() {
    write(NetworkBuilder.features(2).linearWithoutBias(5));
    assertThat(rondo("inspect @m.onnx --shape input=4,3,2").out())
        .contains("forward FLOPs: 240", "backward FLOPs: 240", "weight-gradient FLOPs: 240");
  }
}
