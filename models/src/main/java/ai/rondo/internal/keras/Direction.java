package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.internal.network.Cell;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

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
      List<String> operators = new ArrayList<>();
      List<Float> alphas = new ArrayList<>();
      List<Float> betas = new ArrayList<>();
      for (int i = 0; i < directions * functions.size(); i++) {
        Activations.Function function = functions.get(i % functions.size());
        operators.add(function.operator());
        Optional.ofNullable(function.alpha()).ifPresent(alphas::add);
        Optional.ofNullable(function.beta()).ifPresent(betas::add);
      }
      attributes.put("activations", new Attribute.Texts(operators));
      attributes.put("activation_alpha", new Attribute.Reals(alphas));
      attributes.put("activation_beta", new Attribute.Reals(betas));
      // An empty list is left out.
      attributes.values().removeIf(Attribute.reals()::equals);
      return attributes;
    }
  }

  static Direction read(
      Config layer, boolean backwards, int inputs, Variables weights, boolean keras3) {
    Cell cell = CELLS.get(layer.type());
    if (cell == null) {
      throw layer.unsupported("expected SimpleRNN, GRU or LSTM");
    }
    int units = layer.size("units");
    boolean bias = layer.flag("use_bias", true);
    // A file without this setting predates it, so it has the old behaviour and not today's default.
    boolean resetAfter = cell == Cell.GRU && layer.flag("reset_after", false);
    Kind kind = new Kind(cell, units, bias, resetAfter, functions(layer, cell, keras3));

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

  private static List<Activations.Function> functions(Config layer, Cell cell, boolean keras3) {
    Activations.Function main = Activations.inCell(layer, "activation", keras3);
    if (cell == Cell.RNN) {
      return List.of(main);
    }
    Activations.Function gates = Activations.inCell(layer, "recurrent_activation", keras3);
    return cell == Cell.GRU ? List.of(gates, main) : List.of(gates, main, main);
  }
}
