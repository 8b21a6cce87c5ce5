package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.internal.network.Cell;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One SimpleRNN, GRU or LSTM, with its weights as ONNX orders them.
 *
 * @param b the input's bias and the state's, or nothing
 */
record Direction(Kind kind, boolean backwards, Weight w, Weight r, List<Weight> b) {
  private static final Map<String, Cell> CELLS =
      Map.of("SimpleRNN", Cell.RNN, "GRU", Cell.GRU, "LSTM", Cell.LSTM);

  /** What two directions must have in common to share a node. */
  record Kind(
      Cell cell,
      int units,
      boolean bias,
      boolean resetAfter,
      List<Activations.Function> functions) {
    /**
     * Returns the attributes of a node with this number of directions, except for "direction"
     * itself.
     */
    Map<String, Attribute> attributes(int directions) {
      Map<String, Attribute> attributes = new TreeMap<>(Map.of("hidden_size", Attribute.of(units)));
      if (resetAfter) {
        attributes.put("linear_before_reset", Attribute.of(1));
      }
      List<Activations.Function> all = new ArrayList<>();
      for (int i = 0; i < directions; i++) {
        all.addAll(functions);
      }
      attributes.put(
          "activations",
          Attribute.texts(all.stream().map(Activations.Function::operator).toArray(String[]::new)));
      putValues(attributes, "activation_alpha", all, Activations.Function::alpha);
      putValues(attributes, "activation_beta", all, Activations.Function::beta);
      return attributes;
    }

    private static void putValues(
        Map<String, Attribute> attributes,
        String name,
        List<Activations.Function> functions,
        Function<Activations.Function, @Nullable Float> value) {
      List<Float> values = functions.stream().map(value).filter(Objects::nonNull).toList();
      if (!values.isEmpty()) {
        attributes.put(name, new Attribute.Reals(values));
      }
    }
  }

  static Direction read(
      Config layer, boolean backwards, int inputs, Variables weights, Activations activations) {
    Cell cell = CELLS.get(layer.type());
    if (cell == null) {
      throw layer.unsupported("expected SimpleRNN, GRU or LSTM");
    }
    int units = layer.size("units");
    boolean bias = layer.flag("use_bias", true);
    // A file without this setting predates it, so it has the old behaviour and not today's default.
    boolean resetAfter = cell == Cell.GRU && layer.flag("reset_after", false);
    Kind kind = new Kind(cell, units, bias, resetAfter, functions(layer, cell, activations));

    // Keras has the gates of an LSTM in PyTorch's order, and those of a GRU in ONNX's.
    IntUnaryOperator order = row -> cell == Cell.LSTM ? cell.pytorchRow(row, units) : row;
    Function<Tensor, Weight> byRows =
        matrix -> Weight.of("a weight of " + layer, matrix).transposed().reordered(order);
    long sums = (long) cell.gates() * units;
    Weight w = byRows.apply(weights.next(layer, "kernel", inputs, sums));
    Weight r = byRows.apply(weights.next(layer, "recurrent kernel", units, sums));
    List<Weight> b = List.of();
    if (bias && resetAfter) {
      b = List.of(Weight.of("the bias", weights.next(layer, "bias", 2, sums)));
    } else if (bias) {
      b =
          List.of(
              byRows.apply(weights.next(layer, "bias", sums).reshape(1, w.rows())),
              Weight.of("the bias", Tensor.zeros(ElementType.FLOAT, 1, w.rows())));
    }
    return new Direction(kind, backwards, w, r, b);
  }

  private static List<Activations.Function> functions(
      Config layer, Cell cell, Activations activations) {
    Activations.Function main = activations.inCell(layer, "activation");
    if (cell == Cell.RNN) {
      return List.of(main);
    }
    Activations.Function gates = activations.inCell(layer, "recurrent_activation");
    return cell == Cell.GRU ? List.of(gates, main) : List.of(gates, main, main);
  }
}
