package ai.rondo.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.tensor.Tensor;
import org.junit.jupiter.api.Test;

class SharedConstantsTest {
  private static Graph holding(String name, float value) {
    float[] elements = new float[1024];
    elements[1000] = value;
    GraphBuilder builder = new GraphBuilder("g", 17);
    builder.constant(name, Tensor.wrap(elements, 32, 32));
    return builder.build();
  }

  @Test
  void aLaterPlanGetsTheFirstOfEqualConstants() {
    SharedConstants constants = new SharedConstants(holding("source", 0));
    Tensor first = constants.share(holding("a", 1)).initializers().get("a");
    Tensor other = constants.share(holding("b", 2)).initializers().get("b");
    assertThat(other).isNotEqualTo(first);
    assertThat(constants.share(holding("c", 1)).initializers().get("c")).isSameAs(first);
    assertThat(constants.share(holding("d", 2)).initializers().get("d")).isSameAs(other);
  }
}
