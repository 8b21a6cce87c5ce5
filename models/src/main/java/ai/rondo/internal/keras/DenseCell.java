package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Saver;
import ai.rondo.internal.keras.saved.Variables;
import ai.rondo.internal.network.Cell;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The cell of a SimpleRNN, GRU or LSTM, with its weights as Keras stores them.
 *
 * @param bias one row, or the input's and the state's for a GRU that resets after its product
 */
record DenseCell(Kind kind, Tensor kernel, Tensor recurrentKernel, @Nullable Tensor bias) {
  private static final Map<String, Cell> CELLS =
      Map.of("SimpleRNN", Cell.RNN, "GRU", Cell.GRU, "LSTM", Cell.LSTM);

  /** What two directions must have in common to share a node. */
  record Kind(
      Cell cell,
      int units,
      boolean bias,
      boolean resetAfter,
      List<Activations.Function> functions) {
    /** Returns the attributes of a node with this number of directions, except "direction". */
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

  static DenseCell read(Call call, Layer layer, int inputs) {
    Config settings = layer.settings();
    Cell cell = CELLS.get(layer.type().replaceFirst("Cell$", ""));
    if (cell == null) {
      throw settings.unsupported("expected a recurrent layer");
    }
    int units = settings.size("units");
    boolean biased = settings.flag("use_bias", true);
    // A file without this setting predates it, so it has the old behaviour and not today's default.
    boolean resetAfter = cell == Cell.GRU && settings.flag("reset_after", false);
    Kind kind = new Kind(cell, units, biased, resetAfter, functions(settings, cell, call.saver()));

    Variables weights = call.weightsOf(layer);
    long sums = (long) cell.gates() * units;
    Tensor kernel = weights.next("kernel", inputs, sums);
    Tensor recurrentKernel = weights.next("recurrent kernel", units, sums);
    long[] biasShape = resetAfter ? new long[] {2, sums} : new long[] {sums};
    Tensor bias = biased ? weights.next("bias", biasShape) : null;
    weights.finish();
    return new DenseCell(kind, kernel, recurrentKernel, bias);
  }

  private static List<Activations.Function> functions(Config layer, Cell cell, Saver saver) {
    Activations.Function main = Activations.inCell(layer, "activation", saver);
    if (cell == Cell.RNN) {
      return List.of(main);
    }
    Activations.Function gates = Activations.inCell(layer, "recurrent_activation", saver);
    return cell == Cell.GRU ? List.of(gates, main) : List.of(gates, main, main);
  }

  /** Returns ONNX's W or R for some directions. */
  static Tensor matrices(List<DenseCell> cells, Function<DenseCell, Tensor> matrix) {
    List<Weight> parts = cells.stream().map(cell -> cell.byRows(matrix.apply(cell))).toList();
    return Weight.join(parts, cells.size(), parts.get(0).rows(), parts.get(0).columns());
  }

  /** Returns ONNX's B, which has the input's bias and then the state's. */
  static Tensor biases(List<DenseCell> cells) {
    int sums = cells.get(0).kernel.shape()[1];
    List<Weight> parts = new ArrayList<>();
    for (DenseCell cell : cells) {
      Tensor bias = Objects.requireNonNull(cell.bias);
      if (cell.kind.resetAfter) {
        parts.add(Weight.of("the bias", bias));
      } else {
        parts.add(cell.byRows(bias.reshape(1, sums)));
        parts.add(Weight.of("the bias", Tensor.zeros(ElementType.FLOAT, 1, sums)));
      }
    }
    return Weight.join(parts, cells.size(), 2 * sums);
  }

  /** Keras has the gates of an LSTM in PyTorch's order, and those of a GRU in ONNX's. */
  private Weight byRows(Tensor matrix) {
    return Weight.of("a weight", matrix)
        .transposed()
        .reordered(row -> kind.cell == Cell.LSTM ? kind.cell.pytorchRow(row, kind.units) : row);
  }
}
