package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code inspect} and {@code convert --streaming} say about streams. */
class StreamingVerdictTest {
  @TempDir Path folder;

  /** Writes a convolution with this padding in front and behind, and a GRU after it. */
  private String model(long before, long after) {
    GraphBuilder builder = new GraphBuilder("net", 17);
    Tensor weights = Tensor.of(new float[] {0.5f, -0.3f, 0.8f}, 1, 1, 3);
    Wire gates = builder.constant("gates", Tensor.of(weights.toFloatArray(), 1, 3, 1));
    Wire y =
        builder
            .input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "1", "T"))
            .apply(
                "Conv",
                Map.of("pads", Attribute.ints(before, after)),
                builder.constant("w", weights))
            .transpose(2, 0, 1)
            .apply("GRU", gates, gates);
    builder.output(y, ValueInfo.tensor("y", ElementType.FLOAT, "T", "1", "N", "1"));
    Path file = folder.resolve("model.onnx");
    ModelFiles.write(builder.buildModel(), file);
    return file.toString();
  }

  @Test
  void aCausalModelStreamsAndIsComparedInChunks() {
    assertThat(Commands.expect(0, "inspect", model(2, 0)))
        .contains("streams: yes, in chunks of any length");
    assertThat(
            Commands.expect(
                0, "convert", model(2, 0), folder.resolve("out.onnx").toString(), "--streaming"))
        .containsPattern("in chunks of \\[1, .*\\] steps against the whole\\s+y .* ok")
        .contains("state_past_0_out");
  }

  @Test
  void chunksAreJoinedRowByRowWhereAnOutputHasBatchAndTimeOnOneAxis() {
    GraphBuilder builder = new GraphBuilder("net", 17);
    Wire gates = builder.constant("gates", Tensor.of(new float[] {0.5f, -0.3f, 0.8f}, 1, 3, 1));
    Wire y =
        builder
            .input(ValueInfo.tensor("x", ElementType.FLOAT, "T", "N", "1"))
            .apply("GRU", gates, gates)
            .transpose(2, 0, 1, 3)
            .reshape(-1, 1);
    builder.output(y, ValueInfo.tensor("y", ElementType.FLOAT, "rows", "1"));
    Path file = folder.resolve("flat.onnx");
    ModelFiles.write(builder.buildModel(), file);
    String out = folder.resolve("out.onnx").toString();
    assertThat(Commands.expect(0, "convert", file.toString(), out, "--streaming", "--dim", "N=3"))
        .containsPattern("steps against the whole\\s+y .* ok");
  }

  @Test
  void aModelThatLooksAheadIsWrittenWithItsPosition() {
    assertThat(
            Commands.expect(
                0, "convert", model(1, 1), folder.resolve("out.onnx").toString(), "--streaming"))
        .containsPattern("in chunks of \\[1, .*\\] steps against the whole\\s+y .* ok")
        .contains("state_position_out");
  }
}
