package ai.rondo.recurrent;

import static ai.rondo.recurrent.Closeness.assertClose;
import static ai.rondo.recurrent.RecurrentGradientTest.dot;
import static ai.rondo.recurrent.RecurrentGradientTest.moved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.rondo.Session;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class WeightNormTest {
  @Test
  void normalisesRowsColumnsOrTheWhole() {
    Tensor v = Tensor.of(new double[] {3, 4, 0, 3}, 2, 2);
    Tensor g = Tensor.of(new double[] {10, 2}, 2);
    assertClose(
        forward(v, g, 0),
        Map.of(
            "W",
            Tensor.of(new double[] {6, 8, 0, 2}, 2, 2),
            "Norms",
            Tensor.of(new double[] {5, 3}, 2)),
        1e-15);
    assertClose(
        forward(v, g.reshape(1, 2), -1),
        Map.of(
            "W",
            Tensor.of(new double[] {10, 1.6, 0, 1.2}, 2, 2),
            "Norms",
            Tensor.of(new double[] {3, 5}, 1, 2)),
        1e-15);
    Tensor norm = Tensor.of(new double[] {Math.sqrt(34)});
    assertClose(forward(v, norm, 0), Map.of("W", v, "Norms", norm), 1e-15);
  }

  @Test
  void aZeroNormGivesNanAndLargeFloatsDoNotOverflow() {
    Tensor v = Tensor.of(new float[] {0, 0, 3e30f, 4e30f}, 2, 2);
    assertClose(
        forward(v, Tensor.of(new float[] {1, 1}, 2), 0),
        Map.of(
            "W",
            Tensor.of(new float[] {Float.NaN, Float.NaN, 0.6f, 0.8f}, 2, 2),
            "Norms",
            Tensor.of(new float[] {0, 5e30f}, 2)),
        1e-6);
  }

  @Test
  void refusesAGainOrAnAxisThatDoesNotFit() {
    Tensor v = Tensor.zeros(ElementType.FLOAT, 2, 3);
    assertThatThrownBy(() -> forward(v, Tensor.zeros(ElementType.FLOAT, 3), 0))
        .hasMessageContaining("G is float[3], expected [2], [2,1] or a scalar");
    assertThatThrownBy(() -> forward(v, Tensor.zeros(ElementType.FLOAT, 3), 2))
        .hasMessageContaining("axis 2 is out of range");
  }

  @Property(tries = 40, seed = "1")
  void gradientsAgreeWithCentralDifferences(@ForAll Random source) {
    RandomNodes random = new RandomNodes(source.nextLong());
    int[] shape = source.ints(source.nextInt(2, 5), 2, 6).toArray();
    int axis = source.nextInt(shape.length);
    int[] gainShape = source.nextBoolean() ? new int[] {shape[axis]} : new int[0];
    Tensor v = random.tensor(1, shape);
    Tensor g = random.tensor(2, gainShape);
    Map<String, Tensor> seeds =
        Map.of("W", random.tensor(1, shape), "Norms", random.tensor(1, gainShape));
    Tensor alongV = random.tensor(1, shape);
    Tensor alongG = random.tensor(1, gainShape);
    for (List<String> used : List.of(List.of("W"), List.of("Norms"), List.of("W", "Norms"))) {
      Map<String, Tensor> feeds = new HashMap<>(Map.of("V", v, "G", g));
      used.forEach(name -> feeds.put("d" + name, seeds.get(name)));
      Map<String, Tensor> gradients =
          run(
              "WeightNormGrad",
              List.of("V", "G", "dW", "dNorms"),
              List.of("dV", "dG"),
              feeds,
              axis);
      double expected = 0;
      for (double step : new double[] {1e-6, -1e-6}) {
        Map<String, Tensor> outputs = forward(moved(v, alongV, step), moved(g, alongG, step), axis);
        for (String name : used) {
          expected += dot(get(outputs, name), get(seeds, name)) / (2 * step);
        }
      }
      assertThat(dot(get(gradients, "dV"), alongV) + dot(get(gradients, "dG"), alongG))
          .isCloseTo(expected, within(1e-6));
    }
  }

  private static Tensor get(Map<String, Tensor> tensors, String name) {
    return Objects.requireNonNull(tensors.get(name));
  }

  private static Map<String, Tensor> forward(Tensor v, Tensor g, int axis) {
    return run(
        "WeightNorm", List.of("V", "G"), List.of("W", "Norms"), Map.of("V", v, "G", g), axis);
  }

  private static Map<String, Tensor> run(
      String operator,
      List<String> inputs,
      List<String> outputs,
      Map<String, Tensor> feeds,
      int axis) {
    GraphBuilder graph = new GraphBuilder(operator, 17);
    ValueType type = new ValueType.OfTensor(get(feeds, "V").type(), null);
    feeds.keySet().forEach(name -> graph.input(ValueInfo.of(name, type)));
    List<String> given = inputs.stream().map(name -> feeds.containsKey(name) ? name : "").toList();
    graph
        .add(
            Node.of("ai.rondo::" + operator, given, outputs)
                .withAttribute("axis", Attribute.of(axis)))
        .forEach(wire -> graph.output(wire, ValueInfo.of(wire.name(), type)));
    return Session.open(graph.buildModel()).run(feeds);
  }
}
