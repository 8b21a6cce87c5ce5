package ai.rondo.agreement;

import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random recurrent nodes against their portable forms on onnxruntime. No axis is empty, because
 * onnxruntime aborts on those.
 */
class RecurrentAgreementTest {
  private static final String SRU = "ai.rondo::SRU";
  private static final List<String> ACTIVATIONS =
      List.of(
          ("Relu Tanh Sigmoid Affine LeakyRelu ThresholdedRelu ScaledTanh HardSigmoid Elu Softsign"
                  + " Softplus")
              .split(" ", -1));

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({"RNN, 1, 1, 2", "GRU, 3, 2, 2", "LSTM, 4, 3, 3", SRU + ", 4, 0, 3"})
  void agreesWithOnnxRuntime(String operator, int gates, int activations, int outputs) {
    for (int i = 0; i < 75; i++) {
      Map<String, Attribute> attributes = cellAttributes(operator);
      String direction = pick(List.of("forward", "reverse", "bidirectional"));
      int directions = direction.equals("bidirectional") ? 2 : 1;
      boolean batchFirst = random.nextBoolean();
      attributes.put("direction", Attribute.of(direction));
      attributes.put("layout", Attribute.of(batchFirst ? 1 : 0));
      if (activations > 0 && random.nextInt(3) == 0) {
        drawActivations(attributes, directions * activations);
      }
      int hidden = random.nextInt(1, 41);
      attributes.put("hidden_size", Attribute.of(hidden));
      assertAgrees(
          operator, attributes, operands(operator, gates, hidden, directions, batchFirst), outputs);
    }
  }

  private Map<String, Attribute> cellAttributes(String operator) {
    Map<String, Attribute> attributes = new TreeMap<>();
    switch (operator) {
      case SRU -> {
        attributes.put("activation", Attribute.of(pick(List.of("Tanh", "Identity"))));
        attributes.put("skip_scale", Attribute.of(pick(List.of(1f, 1.5f))));
      }
      case "GRU" -> attributes.put("linear_before_reset", Attribute.of(random.nextInt(2)));
      case "LSTM" -> attributes.put("input_forget", Attribute.of(random.nextInt(4) / 3));
      default -> {}
    }
    if (!operator.equals(SRU) && random.nextInt(4) == 0) {
      attributes.put("clip", Attribute.of(0.61f));
    }
    return attributes;
  }

  private void drawActivations(Map<String, Attribute> attributes, int count) {
    attributes.put(
        "activations",
        new Attribute.Texts(Stream.generate(() -> pick(ACTIVATIONS)).limit(count).toList()));
    for (String name : List.of("activation_alpha", "activation_beta")) {
      attributes.put(
          name,
          new Attribute.Reals(
              Stream.generate(() -> random.nextFloat(0.2f, 0.6f)).limit(count).toList()));
    }
  }

  /** Returns the operands in the schema's order, with null for those that are left out. */
  private List<Tensor> operands(
      String operator, int gates, int hidden, int directions, boolean batchFirst) {
    boolean sru = operator.equals(SRU);
    boolean skipsX = sru && random.nextBoolean();
    int steps = random.nextInt(1, 8);
    int batch = random.nextInt(1, 10);
    int features = skipsX ? directions * hidden : random.nextInt(1, 12);
    int rows = (skipsX ? 3 : gates) * hidden;
    int[] state = {batchFirst ? batch : directions, batchFirst ? directions : batch, hidden};
    List<Tensor> operands = new ArrayList<>();
    operands.add(values(1, batchFirst ? batch : steps, batchFirst ? steps : batch, features));
    operands.add(values(1 / Math.sqrt(features + 1), directions, rows, features));
    if (!sru) {
      operands.add(values(0.7 / Math.sqrt(hidden), directions, rows, hidden));
    }
    operands.add(optional(directions, 2 * (sru ? hidden : rows)));
    operands.add(
        random.nextBoolean() ? Tensor.of(random.ints(batch, 0, steps + 1).toArray(), batch) : null);
    operands.add(optional(state));
    if (sru) {
      operands.add(optional(directions, 2 * hidden));
      operands.add(optional(batch, directions * hidden));
    } else if (operator.equals("LSTM")) {
      operands.add(optional(state));
      operands.add(optional(directions, 3 * hidden));
    }
    return operands;
  }

  private void assertAgrees(
      String operator, Map<String, Attribute> attributes, List<Tensor> operands, int outputs) {
    GraphBuilder graph = new GraphBuilder(operator + attributes, 17);
    Map<String, Tensor> inputs = new HashMap<>();
    List<Wire> wires = new ArrayList<>();
    for (Tensor operand : operands) {
      String name = "in" + wires.size();
      if (operand == null) {
        wires.add(graph.wire(""));
      } else if (!wires.isEmpty() && random.nextBoolean()) {
        wires.add(graph.constant(name, operand));
      } else {
        inputs.put(name, operand);
        wires.add(graph.input(ValueInfo.of(name, new ValueType.OfTensor(operand.type(), null))));
      }
    }
    int kept = random.nextInt(outputs);
    List<Wire> results = graph.op(operator, attributes, outputs, wires);
    for (int i = 0; i < outputs; i++) {
      if (i == kept || random.nextInt(3) > 0) {
        graph.output(
            results.get(i),
            ValueInfo.of("out" + i, new ValueType.OfTensor(ElementType.FLOAT, null)));
      }
    }
    Model model = graph.buildModel();
    Agreement.assertAgrees(model, Conversions.portable(model), inputs, new Tolerance(1e-5, 1e-5));
  }

  private Tensor optional(int... shape) {
    return random.nextBoolean() ? values(0.5, shape) : null;
  }

  private Tensor values(double bound, int... shape) {
    return Tensor.wrap(random.doubles(Shapes.size(shape), -bound, bound).toArray(), shape)
        .cast(ElementType.FLOAT);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
