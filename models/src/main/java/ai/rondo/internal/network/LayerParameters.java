package ai.rondo.internal.network;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One recurrent layer's parameters.
 *
 * @param skipScale what SRU multiplies its skip connection by
 * @param parts matrices that, one after another, make up each of the operator's inputs
 */
public record LayerParameters(
    Cell cell, int directions, int hidden, float skipScale, List<Part> parts) {
  /** The inputs of the operators that hold weights. */
  enum Input {
    /** The input weights, [D·k·H, I] in all. */
    W,
    /** The recurrent weights, [D·k·H, H] in all. */
    R,
    /** The biases. */
    B,
    /** SRU's weights from the cell state to the gates. */
    V,
    /** An LSTM's projection, [D·P, H] in all, with which R has P columns in place of H. */
    WP
  }

  record Part(Input input, Weight matrix) {}

  private LayerParameters(Cell cell, int directions, int hidden, float skipScale) {
    this(cell, directions, hidden, skipScale, List.of());
  }

  /** Returns a copy with one more matrix, unless that is null. */
  private LayerParameters with(Input input, @Nullable Weight matrix) {
    return matrix == null ? this : joined(directions, List.of(new Part(input, matrix)));
  }

  private LayerParameters joined(int newDirections, List<Part> more) {
    List<Part> all = Stream.concat(parts.stream(), more.stream()).toList();
    return new LayerParameters(cell, newDirections, hidden, skipScale, all);
  }

  /** Returns the matrices of an input, which are none if the layer lacks it. */
  List<Weight> get(Input input) {
    return parts.stream().filter(part -> part.input == input).map(Part::matrix).toList();
  }

  /**
   * Takes one direction of nn.RNN, nn.GRU or nn.LSTM, with both its biases or neither.
   *
   * @param projection {@code weight_hr}, if it is an LSTM with {@code proj_size}
   */
  public static LayerParameters fromPyTorch(
      Weight input, Weight recurrent, List<Tensor> biases, @Nullable Weight projection) {
    int rows = recurrent.rows();
    int hidden = (projection == null ? recurrent : projection).columns();
    if (projection != null
        && (rows != 4L * hidden
            || projection.rows() != recurrent.columns()
            || projection.rows() > hidden)) {
      throw new InvalidDataException(
          "weight_hh is "
              + recurrent.values()
              + " and weight_hr is "
              + projection.values()
              + ", expected [4H,P] and [P,H] for an LSTM's projection to at most H");
    }
    Cell cell = Cell.withGates(rows % hidden == 0 ? rows / hidden : 0);
    if (cell == null) {
      throw new InvalidDataException(
          "weight_hh is " + recurrent.values() + ", expected [H,H], [3H,H] or [4H,H]");
    }
    if (input.rows() != rows) {
      throw new InvalidDataException(
          "weight_ih is " + input.values() + ", expected " + rows + " rows, as weight_hh has");
    }
    IntUnaryOperator order = row -> cell.pytorchRow(row, hidden);
    LayerParameters layer =
        new LayerParameters(cell, 1, hidden, 1)
            .with(Input.W, input.reordered(order))
            .with(Input.R, recurrent.reordered(order))
            .with(Input.WP, projection);
    for (int i = 0; i < biases.size(); i++) {
      Weight bias = Weight.column(i == 0 ? "bias_ih" : "bias_hh", biases.get(i), rows);
      layer = layer.with(Input.B, bias.reordered(order));
    }
    return layer;
  }

  /** Takes one direction of SRU whose weight [3H,I] is in blocks, with a bias [2H]. */
  public static LayerParameters fromSruBlocks(Weight weight, Tensor bias) {
    if (weight.rows() != 3L * weight.columns()) {
      throw new InvalidDataException(
          "the weight maps "
              + weight.columns()
              + " inputs to "
              + weight.rows()
              + " sums, expected three sums for each input");
    }
    int hidden = weight.columns();
    return new LayerParameters(Cell.SRU, 1, hidden, 1)
        .with(Input.W, weight)
        .with(Input.B, Weight.column("the bias", bias, 2 * hidden));
  }

  /** Takes SRU weights viewed as [I,D,H,k], and a bias and cell weights viewed as [2,D,H]. */
  public static LayerParameters fromSruInterleaved(
      Weight weight, Tensor bias, @Nullable Tensor cellWeights, int directions, float scale) {
    int hidden = bias.size() / (2 * directions);
    if (hidden == 0 || bias.size() % (2 * directions) != 0) {
      throw new InvalidDataException(
          "the bias is " + bias + ", expected [2·D·H] for D = " + directions);
    }
    int width = directions * hidden;
    int blocks = weight.columns() / width;
    if (weight.columns() % width != 0 || (blocks != 3 && blocks != 4)) {
      throw new InvalidDataException(
          "the weight is "
              + weight.values()
              + ", expected "
              + 3L * width
              + " or "
              + 4L * width
              + " columns for a bias of "
              + bias);
    }
    if (blocks == 3 && weight.rows() != width) {
      throw new UnsupportedModelException(
          "the weight is "
              + weight.values()
              + ", which has no skip block though its input and output sizes differ:"
              + " has_skip_term=False is not supported");
    }
    // The operator has the weights as [D,k,H,I], and the two vectors as [D,2,H].
    IntUnaryOperator rows =
        row -> (row / (blocks * hidden) * hidden + row % hidden) * blocks + row / hidden % blocks;
    IntUnaryOperator gates =
        row -> row / hidden % 2 * width + row / (2 * hidden) * hidden + row % hidden;
    LayerParameters layer =
        new LayerParameters(Cell.SRU, directions, hidden, blocks == 3 ? scale : 1)
            .with(Input.W, weight.transposed().reordered(rows))
            .with(Input.B, Weight.column("the bias", bias, 2 * width).reordered(gates));
    return cellWeights == null
        ? layer
        : layer.with(Input.V, Weight.column("weight_c", cellWeights, 2 * width).reordered(gates));
  }

  /**
   * Draws a layer as PyTorch does, and SRU so that each sum starts with the variance of an input.
   *
   * @param projected the size that an LSTM projects its output to, or 0
   */
  public static LayerParameters random(
      Random random,
      Cell cell,
      int directions,
      int inputSize,
      int hidden,
      int projected,
      boolean bias) {
    LayerParameters layer = new LayerParameters(cell, directions, hidden, 1);
    double bound = 1 / Math.sqrt(hidden);
    long width = (long) directions * hidden;
    if (cell == Cell.SRU) {
      int gates = Shapes.dimension(2 * width);
      int rows = Shapes.dimension((inputSize == width ? 3 : 4) * width);
      return layer
          .with(Input.W, Weight.uniform(random, Math.sqrt(3.0 / inputSize), rows, inputSize))
          .with(Input.B, bias ? new Weight(Tensor.zeros(ElementType.FLOAT, gates, 1), null) : null)
          .with(Input.V, Weight.uniform(random, bound, gates, 1));
    }
    int rows = Shapes.dimension(cell.gates() * width);
    int outputs = directions * projected;
    return layer
        .with(Input.W, Weight.uniform(random, bound, rows, inputSize))
        .with(Input.R, Weight.uniform(random, bound, rows, projected == 0 ? hidden : projected))
        .with(Input.B, bias ? Weight.uniform(random, bound, rows, 2) : null)
        .with(Input.WP, projected == 0 ? null : Weight.uniform(random, bound, outputs, hidden));
  }

  /** Returns a layer of two directions, of which this is the forward one. */
  public LayerParameters andReverse(LayerParameters reverse) {
    if (directions != 1
        || !toString().equals(reverse.toString())
        || get(Input.B).isEmpty() != reverse.get(Input.B).isEmpty()
        || get(Input.V).isEmpty() != reverse.get(Input.V).isEmpty()
        || skipScale != reverse.skipScale) {
      throw new InvalidDataException(
          "the directions are "
              + this
              + " and "
              + reverse
              + ", expected two single directions with the same sizes and kinds of parameter");
    }
    if (cell == Cell.SRU && get(Input.W).get(0).rows() == 3 * hidden) {
      throw new InvalidDataException(
          "the directions are "
              + this
              + " with no skip block, which two directions of these sizes need");
    }
    return joined(2, reverse.parts);
  }

  public int inputSize() {
    return get(Input.W).get(0).columns();
  }

  /** Returns the size that an LSTM projects its output to, or 0 if it does not. */
  public int projected() {
    return get(Input.WP).isEmpty() ? 0 : get(Input.R).get(0).columns();
  }

  /** Returns the size of one direction's output. */
  public int outputSize() {
    return projected() == 0 ? hidden : projected();
  }

  /** Describes a layer's kind and sizes. */
  public static String describe(
      Cell cell, int directions, int inputSize, int hidden, int projected) {
    return (directions == 2 ? "bidirectional " : "")
        + cell
        + "(input "
        + inputSize
        + ", hidden "
        + hidden
        + (projected == 0 ? "" : ", projected to " + projected)
        + ")";
  }

  @Override
  public String toString() {
    return describe(cell, directions, inputSize(), hidden, projected());
  }
}
