package ai.rondo.training;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UntrainedTensorsTest {
  private static Model scaled(String producer, String scalar) {
    GraphBuilder graph = new GraphBuilder("scaled", 17);
    Wire x = graph.input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "2"));
    Wire y = x.matMul(graph.constant("fc.weight", Tensor.of(new float[] {0.3f, -0.7f}, 2, 1)));
    graph.output(
        y.mul(graph.constant(scalar, Tensor.of(new float[] {1.7f}))), ValueInfo.undeclared("y"));
    return graph.buildModel().withMetadata(new Metadata(producer, "", "", Map.of()));
  }

  @Test
  void aLearnedScalarIsNotLeftOutInSilence() {
    assertThat(WeightPlan.of(scaled("pytorch", "temperature")).warnings())
        .singleElement()
        .asString()
        .contains("[temperature]", "not trained");
  }

  @Test
  void anExportersOwnConstantsGetNoWarning() {
    assertThat(WeightPlan.of(scaled("pytorch", "onnx::Mul_7")).warnings()).isEmpty();
    assertThat(WeightPlan.of(scaled("pytorch", "val_7")).warnings()).isEmpty();
    assertThat(WeightPlan.of(scaled("tf2onnx", "epsilon")).warnings()).isEmpty();
  }
}
