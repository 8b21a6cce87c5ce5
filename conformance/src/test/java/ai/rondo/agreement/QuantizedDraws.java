package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT8;
import static ai.rondo.tensor.ElementType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.NodeProfile;
import ai.rondo.Session;
import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Draws random quantised models and compares them with onnxruntime. Signed weights keep to seven
 * bits, with which its sums can't saturate.
 */
abstract class QuantizedDraws {
  final Random random = new Random(5);
  private final Map<String, Tensor> inputs = new HashMap<>();
  GraphBuilder graph;

  /**
   * A last bit can tip a value over to the next level, so all draws must agree within the looser
   * tolerance, and nine in ten within the tight one. Returns the operators that the last one ran.
   */
  List<String> check(int draws, Tolerance tight, Tolerance loose, Runnable recipe) {
    int tipped = 0;
    for (int draw = 0; draw < draws; draw++) {
      graph = new GraphBuilder("draw" + draw, 17);
      inputs.clear();
      recipe.run();
      Model model = graph.buildModel();
      var actual = Engine.rondo().run(model, inputs);
      var expected = Agreement.REFERENCE.run(model, inputs);
      assertThat(loose.compare(actual, expected).values())
          .as("draw %d: %s", draw, model.graph().nodes())
          .allMatch(Comparison::matches);
      tipped +=
          tight.compare(actual, expected).values().stream().allMatch(Comparison::matches) ? 0 : 1;
    }
    assertThat(tipped).isLessThanOrEqualTo(draws / 10);
    return Session.open(graph.buildModel()).profile(inputs, 1).stream()
        .map(NodeProfile::operator)
        .toList();
  }

  int size(int most) {
    return 1 + random.nextInt(most);
  }

  Tensor reals(double low, double high, int... shape) {
    return Tensor.of(random.doubles(Shapes.size(shape), low, high).toArray(), shape).cast(FLOAT);
  }

  Tensor integers(ElementType type, int low, int high, int... shape) {
    return Tensor.of(random.longs(Shapes.size(shape), low, high + 1).toArray(), shape).cast(type);
  }

  Tensor bytes(ElementType type, int... shape) {
    return type == UINT8 ? integers(type, 0, 255, shape) : integers(type, -64, 63, shape);
  }

  Wire fed(Tensor value) {
    String name = graph.freshName("x");
    inputs.put(name, value);
    return graph.input(ValueInfo.of(name, new ValueType.OfTensor(value.type(), null)));
  }

  Wire weight(Tensor value) {
    return graph.constant("w", value);
  }

  Wire fedOrWeight(Tensor value) {
    return random.nextInt(3) == 0 ? fed(value) : weight(value);
  }

  Wire maybe(Tensor value) {
    return random.nextBoolean() ? weight(value) : graph.wire("");
  }

  Wire scale(int... shape) {
    return weight(reals(0.01, 0.02, shape));
  }

  ElementType byteType() {
    return random.nextBoolean() ? INT8 : UINT8;
  }

  void output(Wire value, ElementType type) {
    graph.output(value, ValueInfo.of(graph.freshName("y"), new ValueType.OfTensor(type, null)));
  }

  record Convolution(Map<String, Attribute> attributes, List<int[]> shapes) {}

  /** A convolution's attributes, and the shapes of X and W. */
  Convolution convolution() {
    int rank = size(2);
    int groups = size(3);
    int[] x = {size(2), groups * size(3), 6 + size(12), 6 + size(9)};
    int[] w = {groups * size(5), x[1] / groups, size(3), size(3)};
    return new Convolution(
        Map.of(
            "group", Attribute.of(groups),
            "strides", Attribute.ints(random.longs(rank, 1, 3).toArray()),
            "dilations", Attribute.ints(random.longs(rank, 1, 3).toArray()),
            "pads", Attribute.ints(random.longs(2L * rank, 0, 3).toArray())),
        List.of(Arrays.copyOf(x, 2 + rank), Arrays.copyOf(w, 2 + rank)));
  }
}
