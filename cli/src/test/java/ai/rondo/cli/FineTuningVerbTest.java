package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.cli.Commands.Result;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The options of {@code rondo train} that choose losses and weights, and the weights' listing. */
class FineTuningVerbTest {
  private static final String TRAIN =
      "train @m.onnx --input x=@x.npy --output @out.onnx --epochs 1 --validation 0 ";

  @TempDir Path folder;

  private Result rondo(String line) {
    return Commands.run(folder, line.strip().replaceAll(" +", " "));
  }

  private void write(String name, Tensor array) {
    TensorFiles.write(array, folder.resolve(name + ".npy"));
  }

  /** The model has two copies of one weight. On these two samples of zeros, y and z are zeros. */
  @BeforeEach
  void writeModelAndData() {
    GraphBuilder builder = new GraphBuilder("net", 17);
    Tensor w = Tensor.of(new float[] {0.5f, -0.25f}, 1, 2);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "T", "N", "1"));
    Wire y = x.matMul(builder.constant("first", w));
    builder.output(y.apply("ArgMax"), ValueInfo.tensor("id", ElementType.INT64, "1", "N", "2"));
    builder.output(y, ValueInfo.tensor("y", ElementType.FLOAT, "T", "N", "2"));
    builder.output(
        x.matMul(builder.constant("second", w)),
        ValueInfo.tensor("z", ElementType.FLOAT, "T", "N", "2"));
    ModelFiles.write(builder.buildModel(), folder.resolve("m.onnx"));
    write("x", Tensor.zeros(ElementType.FLOAT, 3, 2, 1));
    write("y", Tensor.of(new float[] {1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6}, 3, 2, 2));
    write("labels", Tensor.of(new long[] {1, 0, 1, 0, 1, 0}, 3, 2));
  }

  private void assertLoss(String options, double expected) {
    Result result = rondo(TRAIN + options);
    assertThat(result.out())
        .as(result.err())
        .contains(String.format(Locale.ROOT, "loss %.6g", expected));
  }

  @Test
  void masksLengthsAndWeightsAreCutWithTheirSamples() {
    String mae = "--of y --target @y.npy --loss mae --batch 1 --learning-rate 0 ";
    assertLoss(mae, 3.5);
    write("steps", Tensor.of(new boolean[] {true, true, false, true, false, false}, 3, 2));
    assertLoss(mae + "--mask @steps.npy", (1 + 3) / 2.0);
    write("lengths", Tensor.of(new int[] {1, 2}, 2));
    assertLoss(mae + "--lengths @lengths.npy --time-axis 0", (1 + 3) / 2.0);
    write("samples", Tensor.of(new float[] {3, 1}, 2));
    assertLoss("--of y --target @y.npy --loss huber --mask @samples.npy", (3 * 2.5 + 3.5) / 4);
    String report = TRAIN.replace("--validation 0", "--validation 0.5 --validate-on-end --report");
    assertThat(
            rondo(report + mae + "--keep-last --patience 0 --lengths @lengths.npy --time-axis 0")
                .out())
        .contains("held-out mean absolute error 3.0,");
    write("wrong", Tensor.zeros(ElementType.FLOAT, 5));
    assertThat(rondo(TRAIN + mae + "--mask @wrong.npy").err())
        .contains("the mask is [5], expected");
  }

  @Test
  void severalOutputsAndCtc() {
    assertLoss(
        "--of y --of z --target @y.npy --loss mae --target z=@labels.npy --loss z=cross-entropy"
            + " --loss-weight z=2 --class-weights z=1,3",
        3.5 + 2 * Math.log(2));
    assertThat(rondo(TRAIN + "--of y --of z --target @y.npy").err())
        .contains("--target is missing for \"z\"");
    // Of the 8 paths, one spells nothing and one spells the label twice.
    write("text", Tensor.of(new long[] {0, 0, 1, 1}, 2, 2));
    assertLoss("--of y --target @text.npy --loss ctc", (Math.log(8) + Math.log(8) / 2) / 2);
  }

  @Test
  void messagesNameWhatTheUserGave() {
    assertThat(rondo(TRAIN + "--target @y.npy").err())
        .containsPattern("\"id\" is int64.*train on \"MatMul\", the scores .*--of");
    assertThat(rondo(TRAIN + "--target @y.npy --of MatMul --batch-axis target=1").code()).isZero();
    assertThat(rondo(TRAIN + "--of y --target @labels.npy").err())
        .contains("rondo: the loss of \"y\": the target is int64[3,2], expected [3,2,2]");
    assertThat(rondo(TRAIN + "--of y --target @y.npy --blank 1").err())
        .contains("--blank needs --loss ctc");
  }

  @Test
  void weightsAreListed() {
    assertThat(rondo("inspect @m.onnx").out())
        .containsPattern("trained +first +\\[1,2] +tied to second");
    String both = TRAIN + "--of y --of z --target @y.npy --target z=@y.npy";
    assertThat(rondo(both).err()).contains("weights: 2 numbers trained, 0 frozen; tied copies: 1");
    assertThat(rondo(both + " --no-tying --freeze second").err())
        .contains("weights: 2 numbers trained, 2 frozen" + System.lineSeparator())
        .containsPattern("frozen +second .*as asked");
  }

  /** Each case holds PyTorch's number of parameters, and its outputs and loss after training. */
  @TestFactory
  @EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
  Stream<DynamicTest> fineTunesAsPyTorchDoes() throws IOException {
    try (Stream<Path> cases = Files.list(Path.of(System.getProperty("rondo.cases"), "finetune"))) {
      return cases.toList().stream()
          .map(one -> DynamicTest.dynamicTest(one.getFileName().toString(), () -> check(one)));
    }
  }

  private void check(Path one) throws IOException {
    for (String file : List.of("x.npy", "y.npy", "model.onnx")) {
      Files.write(folder.resolve(file), Files.readAllBytes(one.resolve(file)));
    }
    String train =
        "train @model.onnx --input x=@x.npy --target @y.npy --output @model.onnx --optimizer sgd"
            + " --momentum 0 --learning-rate 0.1 --batch 16 --validation 0 "
            + Files.readString(one.resolve("flags.txt")).strip();
    List<String> expected = Files.readAllLines(one.resolve("expected.txt"));
    Result result = rondo(train + " --epochs 20");
    assertThat(result.out().replace(",", ""))
        .as(result.err())
        .contains("training " + expected.get(0) + " parameters");
    Path data = one.resolve("test_data_set_0");
    Tensor output =
        Session.open(folder.resolve("model.onnx"))
            .run(Map.of("x", TensorFiles.read(data.resolve("input_0.pb"))))
            .get("y");
    double[] found = output.toDoubleArray();
    double[] wanted = TensorFiles.read(data.resolve("output_0.pb")).toDoubleArray();
    assertThat(found).hasSameSizeAs(wanted);
    for (int i = 0; i < wanted.length; i++) {
      assertNear(found[i], wanted[i]);
    }
    // One more epoch of one batch starts with the loss after the last update.
    String next = rondo(train + " --epochs 1").out();
    assertNear(
        Double.parseDouble(next.replaceAll("(?s).*loss (\\S+).*", "$1")),
        Double.parseDouble(expected.get(1)));
  }

  private static void assertNear(double found, double wanted) {
    assertThat(found).isCloseTo(wanted, within(2e-5 + 1e-4 * Math.abs(wanted)));
  }
}
