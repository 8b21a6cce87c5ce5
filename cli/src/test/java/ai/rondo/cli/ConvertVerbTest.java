package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.Activation;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConvertVerbTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final Path source;
  private final Path weights;
  private final Path result;

  ConvertVerbTest(@TempDir Path folder) throws IOException {
    source = folder.resolve("in.onnx");
    weights = folder.resolve("in.safetensors");
    result = folder.resolve("out.onnx");
    byte[] header =
        """
        {"rnn.weight_ih_l0": {"dtype": "F32", "shape": [1, 1], "data_offsets": [0, 4]},
         "rnn.weight_hh_l0": {"dtype": "F32", "shape": [1, 1], "data_offsets": [4, 8]},
         "steps": {"dtype": "I64", "shape": [], "data_offsets": [8, 16]}}\
        """
            .getBytes(StandardCharsets.UTF_8);
    Files.write(
        weights,
        ByteBuffer.allocate(header.length + 24)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(header.length)
            .put(header)
            .putFloat(2)
            .putFloat(3)
            .array());
  }

  private int convert(Path from, String flags) {
    List<String> words = new ArrayList<>(List.of("convert", from.toString(), result.toString()));
    words.addAll(List.of(flags.split(" ", -1)));
    return Commands.runInto(printed, words.toArray());
  }

  private String output() {
    return printed.toString(StandardCharsets.UTF_8);
  }

  @Test
  void saysWhenItAssumesAnActivation() {
    assertThat(convert(weights, "--activation tanh")).as(output()).isZero();
    assertThat(output()).doesNotContain("do not tell");
    assertThat(convert(weights, "--batch-first")).as(output()).isZero();
    assertThat(output()).contains("do not tell the activation");
  }

  @Test
  void importsAndReportsUnusedKeys() {
    assertThat(convert(weights, "--prefix rnn --batch-first --activation relu"))
        .as(output())
        .isZero();

    assertThat(output()).contains("unused key: steps", "float[N,T,1]");
    assertThat(
            Session.open(result)
                .run(
                    Map.of(
                        "input",
                        Tensor.of(new float[] {1, 1, -20}, 1, 3, 1),
                        "h0",
                        Tensor.of(new float[] {1}, 1, 1, 1))))
        .containsEntry("output", Tensor.of(new float[] {5, 17, 11}, 1, 3, 1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--portable",
        "--fold",
        "--fuse",
        "--streaming --dim N=3",
        "--streaming --portable --fold"
      })
  void comparesTheRewrittenModel(String flags) {
    ModelFiles.write(
        NetworkBuilder.features(2)
            .recurrent(RecurrentStack.sru(3).withLayers(2).withActivation(Activation.IDENTITY))
            .recurrent(RecurrentStack.lstm(2).withInitialStates())
            .weightNorm("rnn.l1.W")
            .build(),
        source);

    assertThat(convert(source, flags)).as(output()).isZero();

    assertThat(output()).containsPattern("output +\\S+ +largest difference \\S+ +ok");
    Model model = ModelFiles.read(result);
    assertThat(model.functions().isEmpty()).isEqualTo(flags.contains("--portable"));
    assertThat(model.graph().inputs()).hasSize(flags.contains("--streaming") ? 7 : 3);
  }

  @Test
  void fuseWritesAnUnrolledCellAsOneNode() {
    Emitter cell = new Emitter(new GraphBuilder("unrolled", 17));
    GraphBuilder graph = cell.graph();
    Wire x = graph.input(ValueInfo.tensor("x", ElementType.FLOAT, "3", "N", "2"));
    Wire h = graph.input(ValueInfo.tensor("h", ElementType.FLOAT, "N", "2"));
    Wire w = graph.constant("w", Tensor.of(new float[] {1, 0.5f, -1, 0.25f}, 2, 2));
    Wire r = graph.constant("r", Tensor.of(new float[] {0.5f, 0, -0.5f, 1}, 2, 2));
    for (int t = 0; t < 3; t++) {
      h = cell.select(x, t).matMul(w).add(h.matMul(r)).tanh();
    }
    graph.output(h, ValueInfo.tensor("y", ElementType.FLOAT, "N", "2"));
    ModelFiles.write(graph.buildModel(), source);

    assertThat(convert(source, "--fuse")).as(output()).isZero();

    assertThat(output()).containsPattern("y +\\S+ +largest difference \\S+ +ok");
    assertThat(ModelFiles.read(result).graph().nodes())
        .extracting(Node::operator)
        .containsOnlyOnce("RNN")
        .doesNotContain("MatMul", "Transpose");
  }

  @Test
  void rewritesAModelThatRondoCannotRunAndSaysThatItIsNotCompared() {
    GraphBuilder builder = new GraphBuilder("foreign", 17);
    builder.output(
        builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "2")).apply("other::Thing"),
        ValueInfo.tensor("y", ElementType.FLOAT, "2"));
    ModelFiles.write(builder.buildModel(), source);

    assertThat(convert(source, "--portable")).as(output()).isZero();

    assertThat(output()).contains("not compared", "Thing");
    assertThat(result).exists();
  }

  @Test
  void aDifferenceIsAMismatchAndLeavesTheEarlierFileWhole() throws IOException {
    // The quotient overflows in float16, which the fused node's float arithmetic does not.
    GraphBuilder builder = new GraphBuilder("overflow", 17);
    Wire v =
        builder.constant(
            "v", Tensor.of(new float[] {0.03f, 0.04f}, 1, 2).cast(ElementType.FLOAT16));
    Wire g = builder.constant("g", Tensor.of(new float[] {10_000}, 1, 1).cast(ElementType.FLOAT16));
    builder.output(
        v.mul(g.div(v.apply("ReduceL2", Map.of("axes", Attribute.ints(1))))),
        ValueInfo.tensor("w", ElementType.FLOAT16, "1", "2"));
    ModelFiles.write(builder.buildModel(), source);
    Files.writeString(result, "earlier");

    assertThat(convert(source, "--fuse")).as(output()).isEqualTo(Verb.MISMATCH);

    assertThat(output()).contains("values differ", "not written");
    assertThat(Files.readString(result)).isEqualTo("earlier");
  }

  @ParameterizedTest
  @CsvSource({
    "false, --streaming, bidirectional",
    "false, --batch-first, .safetensors",
    "false, --fold --dim M=2, \"M\"",
    "true, --activation gelu, gelu",
    "true, --prefix encoder, \"rnn\"",
    "true, --seed 1, --seed"
  })
  void aRefusalLeavesTheEarlierFileWhole(boolean imports, String flags, String mention)
      throws IOException {
    ModelFiles.write(
        NetworkBuilder.features(2).recurrent(RecurrentStack.gru(2).withBothDirections()).build(),
        source);
    Files.writeString(result, "earlier");

    assertThat(convert(imports ? weights : source, flags)).isEqualTo(Verb.BAD_INPUT);

    assertThat(output()).contains(mention).doesNotContain("internal error");
    assertThat(Files.readString(result)).isEqualTo("earlier");
  }
}
