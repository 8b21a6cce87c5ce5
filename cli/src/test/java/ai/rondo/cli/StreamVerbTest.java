package ai.rondo.cli;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.audio.WavReader;
import ai.rondo.audio.WavWriter;
import ai.rondo.cli.Commands.Result;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.models.Conversions;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code rondo stream}, and the state pairs of {@code inspect}. */
class StreamVerbTest {
  private static final float[] SAMPLES = {0.5f, 0.25f, 0.125f, -0.5f, 0.25f};

  @TempDir Path folder;

  private Result rondo(String line) {
    return Commands.run(folder, line);
  }

  /** The model returns its frame and the rate, and sums all that it has seen in its state. */
  @BeforeEach
  void writeFiles() {
    GraphBuilder graph = new GraphBuilder("echo", 17);
    Wire frame = graph.input(ValueInfo.tensor("x", FLOAT, "batch", "samples"));
    Wire rate = graph.input(ValueInfo.tensor("sr", INT64));
    Wire sum =
        graph.input(ValueInfo.tensor("state", FLOAT, "batch", "1")).add(frame.apply("ReduceSum"));
    graph.output(frame.apply("Identity"), ValueInfo.tensor("echo", FLOAT, "batch", "samples"));
    graph.output(rate.apply("Cast", Map.of("to", Attribute.of(1))), ValueInfo.tensor("hz", FLOAT));
    graph.output(sum, ValueInfo.tensor("stateN", FLOAT, "batch", "1"));
    ModelFiles.write(graph.buildModel(), folder.resolve("m.onnx"));
    WavWriter.write(folder.resolve("a.wav"), 4, List.of(SAMPLES).iterator());
  }

  @Test
  void printsARowForEachWholeFrameWithItsContext() {
    Result result = rondo("stream @m.onnx --wav @a.wav --frame 2 --context 1");
    assertThat(result.out().lines())
        .containsExactly(
            "seconds,echo[0],echo[1],echo[2],hz", "0,0,0.5,0.25,4", "0.5,0.25,0.125,-0.5,4");
    assertThat(result.err()).contains("carrying stateN to state", "the last 1 samples");
    assertThat(
            rondo("stream @m.onnx --wav @a.wav --frame 2 --state stateN=state --fetch stateN")
                .values())
        .containsExactly(0.75, 0.375);
    assertThat(rondo("inspect @m.onnx").out())
        .containsPattern("state pairs\\s+stateN +-> +state")
        .contains("streams: yes, a whole window at each step, by its state pairs");
  }

  @Test
  void writesAudioAsLongAsItsSource() {
    assertThat(rondo("stream @m.onnx --wav @a.wav --frame 2 --output @b.wav").code()).isZero();
    assertThat(folder.resolve("b.wav")).hasSameBinaryContentAs(folder.resolve("a.wav"));
    assertThat(rondo("stream @m.onnx --wav @a.wav --rate 8 --frame 3 --output @b.wav").err())
        .contains("resampled from 4 to 8 Hz");
    try (WavReader written = WavReader.open(folder.resolve("b.wav"))) {
      assertThat(written.rate()).isEqualTo(8);
      assertThat(written.seconds()).isEqualTo(1.25);
    }
  }

  @Test
  void rowsGoThroughAModelThatHidesItsState() throws IOException {
    Model model = NetworkBuilder.features(2).recurrent(RecurrentStack.gru(3)).linear(1).build();
    ModelFiles.write(model, folder.resolve("gru.onnx"));
    Files.writeString(folder.resolve("s.csv"), "a,b\n1,2\n-1,0\n1,2\n");
    double[] whole =
        Session.open(model)
            .run(Map.of("input", Tensor.of(new float[] {1, 2, -1, 0, 1, 2}, 3, 1, 2)))
            .get("output")
            .toDoubleArray();
    Result result = rondo("stream @gru.onnx --csv @s.csv");
    assertThat(result.values()).containsExactly(whole, within(1e-6));
    rondo("stream @gru.onnx --csv @s.csv --output @out.csv");
    assertThat(Files.readAllLines(folder.resolve("out.csv")))
        .isEqualTo(result.out().lines().toList());
    assertThat(rondo("stream @gru.onnx --csv @s.csv --stateless").values()[2])
        .isCloseTo(whole[0], within(1e-6));
  }

  @Test
  void anAbsentDateIsToldOfOrRefused() throws IOException {
    ModelFiles.write(
        NetworkBuilder.features(1).recurrent(RecurrentStack.gru(3)).build(),
        folder.resolve("gru.onnx"));
    StringBuilder rows = new StringBuilder("date,v\n");
    for (int day = 1; day <= 28; day++) {
      rows.append(day == 14 ? "" : "2024-02-" + (day < 10 ? "0" : "") + day + ",0.5\n");
    }
    Files.writeString(folder.resolve("s.csv"), rows);
    String line = "stream @gru.onnx --csv @s.csv";
    assertThat(rondo(line).values()).hasSize(27);
    assertThat(rondo(line).err()).contains("between 2024-02-13 and 2024-02-15", "neighbours");
    assertThat(rondo(line + " --missing refuse").code()).isEqualTo(2);
  }

  @Test
  void rowsAreStepsOfAModelThatTakesTimeLast() throws IOException {
    writeConvolution(1, 0);
    assertThat(rondo("stream @conv.onnx --csv @s.csv --frame 2").out().lines())
        .containsExactly("row,y[0],y[1]", "1,2100,4321", "3,6543,8765");
  }

  @Test
  void aConvolutionThatLooksAheadIsNeverRunFrameByFrame() throws IOException {
    writeConvolution(1, 1);
    assertThat(rondo("stream @conv.onnx --csv @s.csv").values())
        .containsExactly(2100, 4321, 6543, 8765, 87);
  }

  /** The model gives the digits of two steps of two columns as one number. */
  private void writeConvolution(int before, int after) throws IOException {
    GraphBuilder graph = new GraphBuilder("conv", 17);
    Wire digits = graph.constant("w", Tensor.of(new float[] {1, 100, 10, 1000}, 1, 2, 2));
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "N", "2", "T"));
    graph.output(
        x.apply("Conv", Map.of("pads", Attribute.ints(before, after)), digits),
        ValueInfo.tensor("y", FLOAT, "N", "1", "T"));
    ModelFiles.write(graph.buildModel(), folder.resolve("conv.onnx"));
    Files.writeString(folder.resolve("s.csv"), "a,b\n1,2\n3,4\n5,6\n7,8\n");
  }

  @Test
  void aQuantisedLstmIsNeverTakenForAModelWithoutState() throws IOException {
    Files.writeString(folder.resolve("s.csv"), "a,b,c,d\n1,2,3,4\n-1,0,1,2\n");
    Model hidden = NetworkBuilder.features(4).recurrent(RecurrentStack.lstm(8)).build();
    ModelFiles.write(Conversions.quantize(hidden), folder.resolve("q.onnx"));
    Result result = rondo("stream @q.onnx --csv @s.csv");
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err())
        .contains(
            "DynamicQuantizeLSTM",
            "`rondo convert --streaming` and then `rondo convert --quantize`");
  }

  @ParameterizedTest
  @ValueSource(strings = {"T", "4"})
  void aQuantisedConvolutionRunsFrameByFrameOnlyOnRequest(String steps) throws IOException {
    GraphBuilder graph = new GraphBuilder("quantised", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "1", "1", steps));
    Wire bytes = graph.op("DynamicQuantizeLinear", Map.of(), 3, List.of(x)).get(0);
    Wire kernel =
        graph.constant("w", Tensor.of(new long[] {1, 1}, 1, 1, 2).cast(ElementType.UINT8));
    graph.output(
        bytes.apply("ConvInteger", Map.of("pads", Attribute.ints(1, 0)), kernel),
        ValueInfo.undeclared("y"));
    ModelFiles.write(graph.buildModel(), folder.resolve("q.onnx"));
    Result result = rondo("stream @q.onnx --wav @a.wav --frame 4");
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.err()).contains("--stateless");
    assertThat(rondo("stream @q.onnx --wav @a.wav --rate 4 --frame 4 --stateless").code()).isZero();
  }

  @Test
  void pairsAloneAreCarriedOnlyOnRequest() throws IOException {
    GraphBuilder graph = new GraphBuilder("both", 17);
    Wire one = graph.constant("one", Tensor.of(new float[] {1}, 1, 1, 1));
    Wire none = graph.wire("");
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "T", "1", "1"));
    Wire h = graph.input(ValueInfo.tensor("h0", FLOAT, "1", "1", "1"));
    Map<String, Attribute> sums = Map.of("activations", new Attribute.Texts(List.of("Relu")));
    List<Wire> first = graph.op("RNN", sums, 2, List.of(x, one, one, none, none, h));
    graph.output(first.get(0).squeeze(1).apply("RNN", sums, one, one), ValueInfo.undeclared("y"));
    graph.output(first.get(1), ValueInfo.undeclared("hn"));
    ModelFiles.write(graph.buildModel(), folder.resolve("two.onnx"));
    Files.writeString(folder.resolve("s.csv"), "a\n1\n1\n1\n");
    assertThat(rondo("stream @two.onnx --csv @s.csv").values()).containsExactly(1, 3, 6);
    assertThat(rondo("stream @two.onnx --csv @s.csv --windows").values()).containsExactly(1, 2, 3);
  }

  @Test
  void anUncertainStateIsAConstantOnceItIsGiven() {
    GraphBuilder graph = new GraphBuilder("steered", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "1", "1"));
    Wire speaker = graph.input(ValueInfo.tensor("speaker", FLOAT, "1", "2"));
    graph.output(x.add(speaker), ValueInfo.tensor("y", FLOAT, "1", "2"));
    ModelFiles.write(graph.buildModel(), folder.resolve("s.onnx"));
    TensorFiles.write(Tensor.of(new float[] {1, 2}, 1, 2), folder.resolve("c.npy"));
    assertThat(rondo("stream @s.onnx --wav @a.wav").err()).contains("\"speaker\" may take y");
    assertThat(rondo("stream @s.onnx --wav @a.wav --input speaker=@c.npy").out().lines())
        .endsWith("0.75,0.5,1.5", "1,1.25,2.25");
  }

  @Test
  void aModelWithoutStateRunsFrameByFrameButNeverAsABatch() {
    GraphBuilder graph = new GraphBuilder("level", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "batch", "1"));
    graph.output(x.apply("Abs"), ValueInfo.tensor("y", FLOAT, "batch", "1"));
    ModelFiles.write(graph.buildModel(), folder.resolve("m.onnx"));
    assertThat(rondo("stream @m.onnx --wav @a.wav --frame 1").values())
        .containsExactly(0.5, 0.25, 0.125, 0.5, 0.25);
    assertThat(rondo("stream @m.onnx --wav @a.wav --frame 2").err()).contains("do not fit input");
  }

  @Test
  void anAxisWithoutANameIsABatchOnlyIfItsRowsNeverMeet() throws IOException {
    Files.writeString(folder.resolve("s.csv"), "a,b\n1,2\n3,4\n");
    for (boolean attends : List.of(false, true)) {
      GraphBuilder graph = new GraphBuilder("rows", 17);
      Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "unk__1", "2"));
      Wire y = x.matMul(graph.constant("w", Tensor.of(new float[] {1, 10}, 2, 1)));
      graph.output(
          attends ? x.matMul(x.transpose(1, 0)).apply("Softmax").matMul(y) : y,
          ValueInfo.undeclared("y"));
      ModelFiles.write(graph.buildModel(), folder.resolve("rows.onnx"));
      Result result = rondo("stream @rows.onnx --csv @s.csv");
      if (attends) {
        assertThat(result.code()).isEqualTo(2);
        assertThat(result.err()).contains("--stateless");
      } else {
        assertThat(result.values()).containsExactly(21, 43);
      }
    }
  }

  @Test
  void aCellOfOneStepFromZerosIsNeverTakenForAModelWithoutState() {
    GraphBuilder graph = new GraphBuilder("forgetful", 17);
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "1", "1"));
    Wire zeros = graph.constant("c", Tensor.zeros(FLOAT, 1, 1));
    graph.output(x.sigmoid().mul(zeros).add(x), ValueInfo.undeclared("y"));
    ModelFiles.write(graph.buildModel(), folder.resolve("c.onnx"));
    assertThat(rondo("stream @c.onnx --wav @a.wav").err())
        .contains("one step from zeros", "--stateless");
  }

  @Test
  void aContextIsNeverSeenTwice() throws IOException {
    Model hidden = NetworkBuilder.features(1).recurrent(RecurrentStack.gru(3)).lastStep().build();
    Files.writeString(folder.resolve("s.csv"), "a\n1\n2\n");
    for (Model model : List.of(hidden, Conversions.exposeStates(hidden))) {
      ModelFiles.write(model, folder.resolve("gru.onnx"));
      String wayOut = model.equals(hidden) ? "--stateless" : "--windows";
      for (String source : List.of("--csv @s.csv", "--wav @a.wav --rate 4")) {
        String line = "stream @gru.onnx " + source + " --frame 1 --context 1";
        assertThat(rondo(line).code()).isEqualTo(2);
        assertThat(rondo(line).err()).contains("context twice", wayOut);
        assertThat(rondo(line + " " + wayOut).code()).isZero();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Mul", "MatMul"})
  void anUnrolledCellIsNeverTakenForAModelWithoutState(String product) {
    GraphBuilder graph = new GraphBuilder("unrolled", 17);
    int steps = product.equals("Mul") ? 4 : 2;
    Wire x = graph.input(ValueInfo.tensor("x", FLOAT, "1", "" + steps));
    Wire decay = graph.constant("decay", Tensor.of(new float[] {0.5f}, 1, 1));
    Wire state = decay;
    for (int t = 0; t < steps; t++) {
      Wire step = x.apply("Slice", graph.ints(t), graph.ints(t + 1), graph.ints(1));
      state = state.add(step).apply(product, decay).apply("Sin");
    }
    graph.output(state, ValueInfo.undeclared("y"));
    ModelFiles.write(graph.buildModel(), folder.resolve("u.onnx"));
    assertThat(rondo("stream @u.onnx --wav @a.wav").code()).isEqualTo(2);
    assertThat(rondo("stream @u.onnx --wav @a.wav").err()).contains("--stateless");
    assertThat(rondo("stream @u.onnx --wav @a.wav --rate 4 --stateless").code()).isZero();
  }

  @Test
  void mistakesAreNamedAndNothingIsWritten() {
    Map.of(
            "stream @m.onnx --output @no.wav", "one of --wav and --csv",
            "stream @m.onnx --wav @a.wav --output @no.wav", "--frame is missing",
            "stream @m.onnx --wav @m.onnx --frame 2", "is not a WAV file",
            "stream @m.onnx --wav @a.wav --frame 2 --output @a.wav", "a file of its own",
            "stream @m.onnx --wav @a.wav --frame 2 --context 1 --output @no.wav",
                "3 values for every 2 samples",
            "stream @m.onnx --wav @a.wav --frame 9 --output @no.csv", "at least one frame of 9",
            "stream @m.onnx --wav @a.wav --frame 2 --stateless", "--state OUT=IN pairs a state",
            "run @m.onnx --input x=@a.wav", "rondo stream MODEL --wav")
        .forEach(
            (line, message) -> {
              Result result = rondo(line);
              assertThat(result.code()).as(line).isEqualTo(2);
              assertThat(result.err()).contains(message);
            });
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("m.onnx", "a.wav");
  }
}
