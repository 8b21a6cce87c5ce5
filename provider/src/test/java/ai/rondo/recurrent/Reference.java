package ai.rondo.recurrent;

import ai.rondo.graph.Attribute;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The recurrent operators in double, one element at a time, sharing no code with Rondo's. */
final class Reference {
  private final RecurrentNode node;
  private final int hidden;
  private final Map<String, double[]> values = new HashMap<>();
  private final List<DoubleUnaryOperator> activations = new ArrayList<>();

  // Where the walk is.
  private int direction;
  private int row;
  private double[] x = {};
  private double[] h = {};
  private double[] c = {};

  private Reference(RecurrentNode node) {
    this.node = node;
    this.hidden = node.hidden;
    node.inputs.forEach((name, value) -> values.put(name, value.toDoubleArray()));
    node.outputNames()
        .forEach(
            name ->
                values.put(
                    name, Tensor.zeros(ElementType.DOUBLE, node.shapeOf(name)).toDoubleArray()));
    parseActivations();
  }

  /** Returns a node's wanted outputs. */
  static Map<String, Tensor> run(RecurrentNode node) {
    Reference reference = new Reference(node);
    for (int direction = 0; direction < node.directions(); direction++) {
      for (int row = 0; row < node.batch; row++) {
        reference.walk(direction, row);
      }
    }
    return node.wanted.stream()
        .collect(
            Collectors.toMap(
                name -> name,
                name ->
                    Tensor.of(
                        Objects.requireNonNull(reference.values.get(name)), node.shapeOf(name))));
  }

  private void walk(int newDirection, int newRow) {
    direction = newDirection;
    row = newRow;
    boolean batchFirst = node.flag("layout");
    boolean reversed = direction == 1 || node.text("direction", "").equals("reverse");
    int length =
        node.inputs.containsKey("sequence_lens") ? (int) at("sequence_lens", row) : node.steps;
    int state = batchFirst ? row * node.directions() + direction : direction * node.batch + row;
    h = read("initial_h", state, hidden);
    c = read("initial_c", state, hidden);
    for (int k = 0; k < length; k++) {
      int t = reversed ? length - 1 - k : k;
      x = read("X", batchFirst ? row * node.steps + t : t * node.batch + row, node.features);
      switch (node.kind) {
        case "RNN" -> h = vector(j -> gate(0, 1, input(j) + recurrent(j, h)));
        case "GRU" -> gru();
        case "LSTM" -> lstm();
        default -> sru();
      }
      int index =
          batchFirst
              ? (row * node.steps + t) * node.directions() + direction
              : (t * node.directions() + direction) * node.batch + row;
      write("Y", index, h);
      write("C", index, c);
      write("Y_h", state, h);
      write("Y_c", state, c);
    }
  }

  private void gru() {
    double[] z = vector(j -> gate(0, 2, input(j) + recurrent(j, h)));
    double[] r = vector(j -> gate(0, 2, input(hidden + j) + recurrent(hidden + j, h)));
    double[] reset = vector(j -> r[j] * h[j]);
    boolean linear = node.flag("linear_before_reset");
    double[] n =
        vector(
            j ->
                gate(
                    1,
                    2,
                    input(2 * hidden + j)
                        + (linear
                            ? r[j] * recurrent(2 * hidden + j, h)
                            : recurrent(2 * hidden + j, reset))));
    h = vector(j -> (1 - z[j]) * n[j] + z[j] * h[j]);
  }

  private void lstm() {
    double[] i = vector(j -> gate(0, 3, lstmSum(0, j)));
    double[] f = vector(j -> node.flag("input_forget") ? 1 - i[j] : gate(0, 3, lstmSum(2, j)));
    c = vector(j -> f[j] * c[j] + i[j] * gate(1, 3, lstmSum(3, j)));
    h =
        vector(
            j ->
                gate(0, 3, lstmSum(1, j)) * activations.get(3 * direction + 2).applyAsDouble(c[j]));
  }

  private double lstmSum(int block, int j) {
    double peephole = block < 3 ? at("P", (3 * direction + block) * hidden + j) * c[j] : 0;
    return input(block * hidden + j) + recurrent(block * hidden + j, h) + peephole;
  }

  private void sru() {
    double[] f = vector(j -> sruGate(0, j));
    double[] r = vector(j -> sruGate(1, j));
    boolean skipsX = node.input("W").shape()[1] == 3 * hidden;
    c = vector(j -> f[j] * c[j] + (1 - f[j]) * product("W", j, x));
    h =
        vector(
            j -> {
              double skip =
                  skipsX
                      ? node.real("skip_scale", 1) * x[direction * hidden + j]
                      : product("W", 3 * hidden + j, x);
              double mask =
                  values.containsKey("mask")
                      ? at("mask", (row * node.directions() + direction) * hidden + j)
                      : 1;
              double activated =
                  node.text("activation", "Tanh").equals("Tanh") ? Math.tanh(c[j]) : c[j];
              return r[j] * activated * mask + (1 - r[j]) * skip;
            });
  }

  private double sruGate(int block, int j) {
    int index = (2 * direction + block) * hidden + j;
    return 1
        / (1
            + Math.exp(
                -(product("W", (block + 1) * hidden + j, x)
                    + at("B", index)
                    + at("V", index) * c[j])));
  }

  private double input(int unit) {
    return product("W", unit, x) + at("B", 2 * direction * node.shapeOf("W")[1] + unit);
  }

  private double recurrent(int unit, double[] state) {
    return product("R", unit, state) + at("B", (2 * direction + 1) * node.shapeOf("W")[1] + unit);
  }

  private double product(String weights, int unit, double[] vector) {
    double[] matrix = Objects.requireNonNull(values.get(weights));
    int first = direction * (matrix.length / node.directions()) + unit * vector.length;
    double sum = 0;
    for (int k = 0; k < vector.length; k++) {
      sum += matrix[first + k] * vector[k];
    }
    return sum;
  }

  private double gate(int which, int perDirection, double sum) {
    double clip = node.real("clip", Double.POSITIVE_INFINITY);
    return activations
        .get(direction * perDirection + which)
        .applyAsDouble(Math.max(-clip, Math.min(clip, sum)));
  }

  private void parseActivations() {
    List<String> defaults =
        node.kind.equals("RNN")
            ? List.of("Tanh")
            : node.kind.equals("GRU")
                ? List.of("Sigmoid", "Tanh")
                : List.of("Sigmoid", "Tanh", "Tanh");
    List<String> names =
        node.attributes.get("activations") instanceof Attribute.Texts texts
            ? texts.values()
            : Stream.concat(defaults.stream(), defaults.stream()).toList();
    Iterator<Float> alphas = parameters("activation_alpha");
    Iterator<Float> betas = parameters("activation_beta");
    for (String name : names) {
      boolean takesBoth = Set.of("Affine", "ScaledTanh", "HardSigmoid").contains(name);
      double a =
          takesBoth || Set.of("LeakyRelu", "ThresholdedRelu", "Elu").contains(name)
              ? alphas.next()
              : 0;
      double b = takesBoth ? betas.next() : 0;
      activations.add(
          s ->
              switch (name) {
                case "Relu" -> Math.max(s, 0);
                case "Tanh" -> Math.tanh(s);
                case "Sigmoid" -> 1 / (1 + Math.exp(-s));
                case "Affine" -> a * s + b;
                case "LeakyRelu" -> s >= 0 ? s : a * s;
                case "ThresholdedRelu" -> s > a ? s : 0;
                case "ScaledTanh" -> a * Math.tanh(b * s);
                case "HardSigmoid" -> Math.min(Math.max(a * s + b, 0), 1);
                case "Elu" -> s >= 0 ? s : a * (Math.exp(s) - 1);
                case "Softsign" -> s / (1 + Math.abs(s));
                default -> Math.log(1 + Math.exp(s));
              });
    }
  }

  private Iterator<Float> parameters(String attribute) {
    return node.attributes.get(attribute) instanceof Attribute.Reals reals
        ? reals.values().iterator()
        : Collections.emptyIterator();
  }

  private double[] vector(IntToDoubleFunction element) {
    double[] result = new double[hidden];
    Arrays.setAll(result, element);
    return result;
  }

  private double at(String name, int index) {
    double[] all = values.get(name);
    return all == null ? 0 : all[index];
  }

  private double[] read(String name, int index, int length) {
    double[] all = values.get(name);
    return all == null
        ? new double[length]
        : Arrays.copyOfRange(all, index * length, (index + 1) * length);
  }

  private void write(String name, int index, double[] vector) {
    double[] all = values.get(name);
    if (all != null) {
      System.arraycopy(vector, 0, all, index * hidden, hidden);
    }
  }
}
