package ai.rondo.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.Session;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.Conversions;
import ai.rondo.models.LayerWeights;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples in docs/building.md and docs/converting.md. */
class BuildingTest {
  @Test
  void tagger(@TempDir Path folder) {
    Model tagger =
        NetworkBuilder.embedding(5000, 64)
            .layout(SequenceLayout.BATCH_FIRST)
            .lengths()
            .recurrent(RecurrentStack.lstm(96).withLayers(2).withBothDirections().withDropout(0.2f))
            .linear(17)
            .weightNorm("rnn.l0.R", "linear.weight")
            .seed(42)
            .build();
    ModelFiles.write(tagger, folder.resolve("tagger.onnx"));

    Map<String, Tensor> outputs =
        Session.open(folder.resolve("tagger.onnx"))
            .run(
                Map.of(
                    "input",
                    Tensor.of(new long[] {7, 4999, 0}, 1, 3),
                    "lengths",
                    Tensor.of(new int[] {2}, 1)));
    assertThat(outputs.get("output").shape()).containsExactly(1, 3, 17);
  }

  @Test
  void trainedArrays() {
    float[] weightIh = new float[3 * 8 * 5];
    float[] weightHh = new float[3 * 8 * 8];
    float[] biasIh = new float[3 * 8];
    float[] biasHh = new float[3 * 8];

    LayerWeights gru =
        LayerWeights.pytorch(
            Tensor.of(weightIh, 24, 5),
            Tensor.of(weightHh, 24, 8),
            Tensor.of(biasIh, 24),
            Tensor.of(biasHh, 24));
    RecurrentStack stack = RecurrentStack.of(List.of(gru)).withInitialStates().withFinalStates();
    Model model = NetworkBuilder.features(5).recurrent(stack).build();

    assertThat(model.graph().outputs())
        .map(ValueInfo::toString)
        .containsExactly("output: float[T,N,8]", "hn: float[1,N,8]");
  }

  @Test
  void anyGraph() {
    GraphBuilder builder = new GraphBuilder("dense", /* opset= */ 17);
    Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "2"));
    Wire w = builder.constant("w", Tensor.of(new float[] {1, -2}, 2, 1));
    builder.output(x.matMul(w).apply("Abs"), ValueInfo.tensor("y", ElementType.FLOAT, "N", "1"));
    Model model = builder.buildModel();

    assertThat(Session.open(model).run(Map.of("x", Tensor.of(new float[] {3, 5}, 1, 2))))
        .containsEntry("y", Tensor.of(new float[] {7}, 1, 1));
  }

  @Test
  void conversion(@TempDir Path folder) {
    ModelFiles.write(
        NetworkBuilder.features(4).recurrent(RecurrentStack.sru(4)).build(),
        folder.resolve("sru.onnx"));

    Model model = ModelFiles.read(folder.resolve("sru.onnx"));
    Model standard = Conversions.foldConstants(Conversions.portable(model));
    ModelFiles.write(standard, folder.resolve("standard.onnx"));

    assertThat(ModelFiles.read(folder.resolve("standard.onnx")).graph().nodes())
        .map(Node::domain)
        .containsOnly("");
  }
}
