package ai.rondo.internal.axes;

import static ai.rondo.tensor.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.compile.ConstantFolder;
import ai.rondo.internal.compile.Environment;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class RowsTest {
  private final GraphBuilder builder = new GraphBuilder("net", 17);
  private final Wire x = builder.input(ValueInfo.tensor("x", FLOAT, "T", "N", "4"));
  private final Wire h = builder.input(ValueInfo.tensor("h", FLOAT, "1", "N", "4"));
  private final Wire y = gru().squeeze(1);

  private Wire gru() {
    Wire weights = builder.constant("w", Tensor.zeros(FLOAT, 1, 12, 4));
    return x.apply("GRU", weights, weights, builder.wire(""), builder.wire(""), h);
  }

  private Rows rows(Wire output) {
    builder.output(output, ValueInfo.undeclared("y"));
    Map<String, Tensor> sample =
        Map.of("x", Tensor.zeros(FLOAT, 1, 1, 4), "h", Tensor.zeros(FLOAT, 1, 1, 4));
    return Rows.search(builder.buildModel(), Environment.plain(), sample, Set.of("h")).rows();
  }

  @Test
  void followsTheBatchThroughAComputedReshape() {
    Wire batch = x.apply("Shape").apply("Gather", builder.ints(1));
    Wire shape = builder.op("Concat", Map.of("axis", Attribute.of(0)), batch, builder.ints(-1, 2));
    assertThat(rows(y.transpose(1, 0, 2).reshape(-1, 4).apply("Softmax").apply("Reshape", shape)))
        .isEqualTo(new Rows(Map.of("x", 1, "h", 1), Map.of("y", 0)));
  }

  @Test
  void aSoftmaxOverTheBatchCouplesRows() {
    assertThat(rows(y.apply("Softmax", Map.of("axis", Attribute.of(1))))).isNull();
  }

  @Test
  void dividingByTheBatchSizeCouplesRows() {
    assertThat(rows(y.div(y.apply("Size").apply("CastLike", y)))).isNull();
  }

  private Wire transformed(long axis) {
    return y.unsqueeze(3)
        .apply("DFT", Map.of("axis", Attribute.of(axis), "onesided", Attribute.of(1)));
  }

  private Wire resized(Wire value, float... scales) {
    return value.apply(
        "Resize", builder.wire(""), builder.constant("scales", Tensor.of(scales, scales.length)));
  }

  @Test
  void transformingAndResizingOtherAxesLeavesRowsApart() {
    Wire step = builder.constant("step", Tensor.of(new long[] {2}));
    Wire spectrum = resized(transformed(2), 1, 1, 2, 1).transpose(1, 0, 2, 3).reshape(0, 6, 2);
    Wire frames = spectrum.apply("STFT", step, builder.wire(""), step).reshape(0, 12);
    Wire kept =
        frames.apply(
            "Compress",
            Map.of("axis", Attribute.of(1)),
            builder.constant("c", Tensor.of(new boolean[] {true, true}, 2)));
    assertThat(rows(kept.apply("MeanVarianceNormalization", Map.of("axes", Attribute.ints(1)))))
        .isEqualTo(new Rows(Map.of("x", 1, "h", 1), Map.of("y", 0)));
  }

  @Test
  void aTransformOverTheBatchCouplesRows() {
    assertThat(rows(transformed(1))).isNull();
  }

  @Test
  void resizingTheBatchCouplesRows() {
    assertThat(rows(resized(y, 1, 2, 1))).isNull();
  }

  @Test
  void anOpaqueOperatorIsNotAssumedHarmless() {
    assertThat(rows(y.apply("my::Mystery"))).isNull();
  }

  @Test
  @EnabledIfSystemProperty(named = "rondo.cases", matches = ".+")
  void sileroHasIndependentRowsBehindItsBranches() {
    Model silero =
        ModelFiles.read(
            Path.of(System.getProperty("rondo.cases"), "real/silero_vad_v6", "model.onnx"));
    Map<String, Tensor> sample =
        Map.of(
            "input",
            Tensor.zeros(FLOAT, 1, 576),
            "state",
            Tensor.zeros(FLOAT, 2, 1, 128),
            "sr",
            Tensor.of(new long[] {16_000}));
    assertThat(
            Rows.search(ConstantFolder.fold(silero), Environment.plain(), sample, Set.of("state"))
                .rows())
        .isEqualTo(new Rows(Map.of("input", 0, "state", 1), Map.of("output", 0, "stateN", 1)));
  }
}
