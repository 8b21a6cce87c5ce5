package ai.rondo.internal.network;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One recurrent layer's parameters. Each list holds matrices that, one after another, make up the
 * operator's input of that name, and is empty if the layer lacks it.
 *
 * @param w the input weights, [D·k·H, I] in all
 * @param r the recurrent weights, [D·k·H, H] in all
 * @param b the biases
 * @param v SRU's weights from the cell state to the gates
 * @param wp an LSTM's projection, [D·P, H] in all, with which R has P columns in place of H
 */
public record LayerParameters(
    Cell cell,
    int directions,
    int hidden,
    List<Weight> w,
    List<Weight> r,
    List<Weight> b,
    List<Weight> v,
    List<Weight> wp,
    float skipScale) {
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
    Cell cell =
        Cell.withGates(rows % hidden == 0 ? rows / hidden : 0)
            .orElseThrow(
                () ->
                    new InvalidDataException(
                        "weight_hh is "
                            + recurrent.values()
                            + ", expected [H,H], [3H,H] or [4H,H]"));
    if (input.rows() != rows) {
      throw new InvalidDataException(
          "weight_ih is " + input.values() + ", expected " + rows + " rows, as weight_hh has");
    }
    UnaryOperator<Weight> inOrder = weight -> weight.reordered(row -> cell.pytorchRow(row, hidden));
    List<Weight> b = new ArrayList<>();
    for (Tensor bias : biases) {
      b.add(inOrder.apply(Weight.column(b.isEmpty() ? "bias_ih" : "bias_hh", bias, rows)));
    }
    return new LayerParameters(
        cell,
        1,
        hidden,
        List.of(inOrder.apply(input)),
        List.of(inOrder.apply(recurrent)),
        b,
        List.of(),
        Stream.ofNullable(projection).toList(),
        1);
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
    return new LayerParameters(
        Cell.SRU,
        1,
        hidden,
        List.of(weight),
        List.of(),
        List.of(Weight.column("the bias", bias, 2 * hidden)),
        List.of(),
        List.of(),
        1);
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
    Weight w =
        weight
            .transposed()
            .reordered(
                row ->
                    (row / (blocks * hidden) * hidden + row % hidden) * blocks
                        + row / hidden % blocks);
    BiFunction<String, Tensor, List<Weight>> gates =
        (name, values) ->
            List.of(
                Weight.column(name, values, 2 * width)
                    .reordered(
                        row ->
                            row / hidden % 2 * width + row / (2 * hidden) * hidden + row % hidden));
    return new LayerParameters(
        Cell.SRU,
        directions,
        hidden,
        List.of(w),
        List.of(),
        gates.apply("the bias", bias),
        cellWeights == null ? List.of() : gates.apply("weight_c", cellWeights),
        List.of(),
        blocks == 3 ? scale : 1);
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
    if (cell == Cell.SRU) {
      long width = (long) directions * hidden;
      int gates = Shapes.dimension(2 * width);
      Weight w =
          Weight.uniform(
              random,
              Math.sqrt(3.0 / inputSize),
              Shapes.dimension((inputSize == width ? 3 : 4) * width),
              inputSize);
      Weight zeros = new Weight(Tensor.zeros(ElementType.FLOAT, gates, 1), null);
      return new LayerParameters(
          cell,
          directions,
          hidden,
          List.of(w),
          List.of(),
          bias ? List.of(zeros) : List.of(),
          List.of(Weight.uniform(random, 1 / Math.sqrt(hidden), gates, 1)),
          List.of(),
          1);
    }
    double bound = 1 / Math.sqrt(hidden);
    int rows = Shapes.dimension((long) directions * cell.gates() * hidden);
    return new LayerParameters(
        cell,
        directions,
        hidden,
        List.of(Weight.uniform(random, bound, rows, inputSize)),
        List.of(Weight.uniform(random, bound, rows, projected == 0 ? hidden : projected)),
        bias ? List.of(Weight.uniform(random, bound, rows, 2)) : List.of(),
        List.of(),
        projected == 0
            ? List.of()
            : List.of(
                Weight.uniform(
                    random, bound, Shapes.dimension((long) directions * projected), hidden)),
        1);
  }

  /** Returns a layer of two directions, of which this is the forward one. */
  public LayerParameters andReverse(LayerParameters reverse) {
    if (directions != 1
        || !toString().equals(reverse.toString())
        || b.isEmpty() != reverse.b.isEmpty()
        || v.isEmpty() != reverse.v.isEmpty()
        || skipScale != reverse.skipScale) {
      throw new InvalidDataException(
          "the directions are "
              + this
              + " and "
              + reverse
              + ", expected two single directions with the same sizes and kinds of parameter");
    }
    if (cell == Cell.SRU && w.get(0).rows() == 3 * hidden) {
      throw new InvalidDataException(
          "the directions are "
              + this
              + " with no skip block, which two directions of these sizes need");
    }
    return new LayerParameters(
        cell,
        2,
        hidden,
        both(w, reverse.w),
        both(r, reverse.r),
        both(b, reverse.b),
        both(v, reverse.v),
        both(wp, reverse.wp),
        skipScale);
  }

  private static List<Weight> both(List<Weight> first, List<Weight> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  public int inputSize() {
    return w.get(0).columns();
  }

  /** Returns the size that an LSTM projects its output to, or 0 if it does not. */
  public int projected() {
    return wp.isEmpty() ? 0 : r.get(0).columns();
  }

  /** Returns the size of one direction's output. */
  public int outputSize() {
    return wp.isEmpty() ? hidden : projected();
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
