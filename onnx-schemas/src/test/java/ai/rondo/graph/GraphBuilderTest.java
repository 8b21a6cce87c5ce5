package ai.rondo.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidModelException;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GraphBuilderTest {
  private final GraphBuilder builder = new GraphBuilder("g", 17);
  private final Wire x = builder.input(ValueInfo.tensor("x", ElementType.FLOAT, "N", "4"));

  @Test
  void buildsAModelThatSurvivesWriting() {
    Wire w =
        builder.op(
            "ai.rondo::WeightNorm",
            builder.constant("v", Tensor.zeros(ElementType.FLOAT, 4, 2)),
            builder.constant("v", Tensor.zeros(ElementType.FLOAT)));
    builder.output(x.matMul(w).tanh(), ValueInfo.tensor("y", ElementType.FLOAT, "N", "2"));
    Model model = builder.buildModel();
    assertThat(model.graph().nodes())
        .map(Node::opType)
        .containsExactly("WeightNorm", "MatMul", "Tanh", "Identity");
    assertThat(model.graph().initializers()).hasSize(2);
    assertThat(model.opsets()).isEqualTo(Map.of("", 17, "ai.rondo", 1));
    assertThat(ModelFiles.read(ModelFiles.toBytes(model))).isEqualTo(model);
  }

  @Test
  void checksArityAtOnce() {
    assertThatThrownBy(() -> x.apply("Add"))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("input B is missing");
    assertThatThrownBy(() -> x.apply("Tanh", x))
        .isInstanceOf(InvalidModelException.class)
        .hasMessageContaining("expected at most 1");
  }

  @Test
  void subgraphsNeverReuseAName() {
    assertThat(builder.subgraph("body").op("Tanh", x).name()).isNotEqualTo(x.tanh().name());
  }

  @Test
  void axesAreAnAttributeBeforeOpset13() {
    GraphBuilder old = new GraphBuilder("g", 12);
    old.wire("x").unsqueeze(0);
    x.unsqueeze(0);
    assertThat(old.build().nodes().get(0).attributes())
        .isEqualTo(Map.of("axes", Attribute.ints(0)));
    assertThat(builder.build().nodes().get(0).inputs()).hasSize(2);
  }
}
