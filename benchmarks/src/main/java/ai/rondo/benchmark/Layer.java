package ai.rondo.benchmark;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * One recurrent node with I = H and weights drawn as PyTorch draws them.
 *
 * @param cell RNN, GRU, LSTM or SRU
 * @param steps T; a single step also takes its states as inputs
 * @param batch N
 * @param hidden H
 * @param directions D
 */
record Layer(String cell, int steps, int batch, int hidden, int directions) {
  Layer(String cell, int steps, int batch, int hidden) {
    this(cell, steps, batch, hidden, 1);
  }

  String id() {
    String kind = (directions == 2 ? "bi" : "") + cell.toLowerCase(Locale.ROOT);
    return kind + "-t" + steps + "-n" + batch + "-h" + hidden;
  }

  String title() {
    String size = steps == 1 ? "one step" : "T " + steps + ", N " + batch;
    return (directions == 2 ? "bidirectional " : "") + cell + ", " + size + ", H " + hidden;
  }

  Map<String, Tensor> inputs() {
    Map<String, Tensor> inputs = new LinkedHashMap<>();
    inputs.put("X", uniform(1, 1, steps, batch, hidden));
    for (String state : steps == 1 ? states() : List.<String>of()) {
      inputs.put(state, uniform(inputs.size() + 1, 1, directions, batch, hidden));
    }
    return inputs;
  }

  Map<String, Tensor> weights() {
    int rows = hidden * (cell.equals("RNN") ? 1 : cell.equals("LSTM") ? 4 : 3);
    double bound = 1 / Math.sqrt(hidden);
    Map<String, Tensor> weights = new LinkedHashMap<>();
    weights.put("W", uniform(11, bound, directions, rows, hidden));
    if (!cell.equals("SRU")) {
      weights.put("R", uniform(12, bound, directions, rows, hidden));
    }
    weights.put("B", uniform(13, bound, directions, 2 * (cell.equals("SRU") ? hidden : rows)));
    return weights;
  }

  /** Returns the model for inference, which gives Y and the final states. */
  Model model() {
    return model(weights());
  }

  Model model(Map<String, Tensor> weights) {
    GraphBuilder builder = new GraphBuilder(id(), 17);
    inputs().forEach((name, value) -> builder.input(declare(name, value)));
    weights.forEach(builder::constant);
    List<String> outputs =
        Stream.concat(Stream.of("Y"), states().stream().map(state -> "Y_" + state)).toList();
    for (Wire output : builder.add(node(outputs))) {
      builder.output(
          output, ValueInfo.of(output.name(), new ValueType.OfTensor(ElementType.FLOAT, null)));
    }
    return builder.buildModel();
  }

  /**
   * Returns the model with int8 weights. They keep to seven bits, which is the form that
   * onnxruntime runs fastest, and in which its sums don't saturate.
   */
  Model quantizedModel() {
    Model unsigned = Conversions.quantize(model());
    Map<String, Tensor> weights = new LinkedHashMap<>(unsigned.graph().initializers());
    weights.replaceAll(
        (name, value) -> {
          if (value.type() == ElementType.UINT8) {
            long[] halves = Arrays.stream(value.toLongArray()).map(q -> (q - 128) / 2).toArray();
            return Tensor.of(halves, value.shape()).cast(ElementType.INT8);
          }
          double factor = name.endsWith("_scale") ? 2 : 1;
          return Tensor.of(
                  Arrays.stream(value.toDoubleArray()).map(x -> factor * x).toArray(),
                  value.shape())
              .cast(value.type());
        });
    return unsigned.withGraph(unsigned.graph().withInitializers(weights));
  }

  /**
   * Returns the inputs of a training step. The weights are among them, since they keep changing.
   */
  Map<String, Tensor> trainingInputs() {
    Map<String, Tensor> inputs = inputs();
    inputs.putAll(weights());
    return inputs;
  }

  /** Returns a model that gives the gradients of the sum of Y: dX, dW, dR and dB. */
  Model trainingModel() {
    GraphBuilder builder = new GraphBuilder(id(), 17);
    Map<String, Tensor> inputs = trainingInputs();
    inputs.forEach((name, value) -> builder.input(declare(name, value)));
    List<String> names = List.copyOf(inputs.keySet());
    Wire loss = builder.add(node(List.of("Y"))).get(0).apply("ReduceSum");
    List<String> gradients = names.stream().map(name -> "d" + name).toList();
    builder.add(
        Node.of("ai.onnx.preview.training::Gradient", names, gradients)
            .withAttribute("xs", new Attribute.Texts(names))
            .withAttribute("y", Attribute.of(loss.name())));
    gradients.forEach(name -> builder.output(builder.wire(name), ValueInfo.undeclared(name)));
    return builder.buildModel();
  }

  private Node node(List<String> outputs) {
    List<String> operands = new ArrayList<>(List.of("X"));
    operands.addAll(weights().keySet());
    if (steps == 1) {
      operands.add("");
      operands.addAll(states());
    }
    Node node =
        Node.of(cell.equals("SRU") ? "ai.rondo::SRU" : cell, operands, outputs)
            .withAttribute("hidden_size", Attribute.of(hidden))
            .withAttribute(
                "direction", Attribute.of(directions == 2 ? "bidirectional" : "forward"));
    // This is the GRU that PyTorch and Keras export.
    return cell.equals("GRU") ? node.withAttribute("linear_before_reset", Attribute.of(1)) : node;
  }

  private List<String> states() {
    return cell.equals("LSTM") ? List.of("h", "c") : List.of(cell.equals("SRU") ? "c" : "h");
  }

  static ValueInfo declare(String name, Tensor value) {
    return ValueInfo.tensor(
        name,
        value.type(),
        Arrays.stream(value.shape()).mapToObj(Integer::toString).toArray(String[]::new));
  }

  private static Tensor uniform(long seed, double bound, int... shape) {
    return Tensor.wrap(new Random(seed).doubles(Shapes.size(shape), -bound, bound).toArray(), shape)
        .cast(ElementType.FLOAT);
  }
}
