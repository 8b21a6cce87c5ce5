package ai.rondo.agreement;

import static ai.rondo.tensor.ElementType.FLOAT;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * LinearAttention and CausalConvWithState. onnxruntime cannot load opset 27, so its own operators
 * of the same names are the reference for both domains.
 */
class StatefulAgreementTest {
  private final Random random = new Random(3);
  private final List<@Nullable Tensor> operands = new ArrayList<>();

  private int pick(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private void add(boolean given, double low, double high, int... shape) {
    double[] values = random.doubles(Shapes.size(shape), low, high).toArray();
    operands.add(given ? Tensor.of(values, shape).cast(FLOAT) : null);
  }

  @Test
  void attention() {
    for (int draw = 0; draw < 80; draw++) {
      String rule = List.of("linear", "gated", "delta", "gated_delta").get(draw % 4);
      boolean standard = draw % 5 > 1;
      int heads = pick(1, 2, 4);
      int queryHeads = standard ? heads * pick(1, 1, 3) : pick(1, 2, 4);
      int keyHeads = standard ? heads : Math.min(heads, pick(1, 2, 4));
      int keys = pick(1, 3, 16);
      int values = pick(1, 5, 16, 39, 64, 115);
      int rows = pick(1, 3);
      int steps = pick(1, 2, 7, 70);
      add(true, -1, 1, rows, steps, queryHeads * keys);
      add(true, -0.3, 0.3, rows, steps, keyHeads * keys);
      add(true, -1, 1, rows, steps, heads * values);
      add(random.nextBoolean(), -1, 1, rows, heads, keys, values);
      add(rule.startsWith("gated"), -1, 0, rows, steps, heads * pick(1, keys));
      add(rule.endsWith("delta"), 0, 1, rows, steps, pick(1, heads));
      check(
          "LinearAttention",
          standard,
          false,
          Map.of(
              "update_rule", Attribute.of(rule),
              "q_num_heads", Attribute.of(queryHeads),
              "kv_num_heads", Attribute.of(heads),
              "scale", Attribute.of(pick(0, 1) * 0.4f),
              "chunk_size", Attribute.of(pick(4, 64))));
    }
  }

  @Test
  void causalConvolution() {
    for (int draw = 0; draw < 60; draw++) {
      int rows = pick(1, 3);
      int channels = pick(1, 5, 37, 701);
      int taps = pick(1, 2, 4, 9);
      add(true, -1, 1, rows, channels, pick(1, 2, 3, 15, 16, 45));
      add(true, -1, 1, channels, 1, taps);
      add(random.nextBoolean(), -1, 1, channels);
      add(random.nextBoolean(), -1, 1, rows, channels, taps - 1);
      Attribute activation = Attribute.of(List.of("none", "silu", "swish").get(draw % 3));
      check("CausalConvWithState", true, draw % 2 == 0, Map.of("activation", activation));
    }
  }

  private void check(
      String operator, boolean standard, boolean weights, Map<String, Attribute> attributes) {
    Map<String, Tensor> inputs = new HashMap<>();
    Model reference = model("com.microsoft::" + operator, 21, weights, attributes, inputs);
    Agreement.assertAgrees(reference, inputs);
    if (standard) {
      Model model = model(operator, 27, weights, attributes, inputs);
      Agreement.assertAgrees(model, reference, inputs, Agreement.FLOAT);
    }
    operands.clear();
  }

  /** Writes one node, whose second operand is a constant if it {@code hasWeights}. */
  private Model model(
      String operator,
      int opset,
      boolean hasWeights,
      Map<String, Attribute> attributes,
      Map<String, Tensor> inputs) {
    GraphBuilder graph = new GraphBuilder(attributes.toString(), opset);
    ValueType floats = new ValueType.OfTensor(FLOAT, null);
    List<Wire> wires = new ArrayList<>();
    for (Tensor operand : operands) {
      String name = "x" + wires.size();
      if (operand == null) {
        wires.add(graph.wire(""));
      } else if (hasWeights && wires.size() == 1) {
        wires.add(graph.constant(name, operand));
      } else {
        inputs.put(name, operand);
        wires.add(graph.input(ValueInfo.of(name, floats)));
      }
    }
    List<Wire> results = graph.op(operator, attributes, 2, wires);
    graph.output(results.get(0), ValueInfo.of("y", floats));
    graph.output(results.get(1), ValueInfo.of("present", floats));
    return graph.buildModel();
  }
}
