package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.known;
import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Wire;
import ai.rondo.internal.cells.Polynomial.Block;
import ai.rondo.internal.cells.Polynomial.Factor;
import ai.rondo.internal.cells.Polynomial.Product;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * What goes into one activation of a cell: some matrix products and a bias.
 *
 * @param products the weights that each operand is multiplied by
 */
record Gate(Map<Part, Weights> products, Bias bias) {
  /** A block of a matrix, times a number. */
  record Weights(Block block, double scale) {
    /**
     * Writes blocks of one size below each other, as [gates·outputs,inputs]. Those of one matrix
     * are gathered at once, since the gradient of each slice would be as large as the matrix.
     */
    static Wire write(Draft out, List<Weights> gates, int outputs, int inputs, ElementType type) {
      Weights first = gates.get(0);
      if (!gates.stream().allMatch(first::isBeside)) {
        return out.concat(
            0,
            gates.stream().map(gate -> write(out, List.of(gate), outputs, inputs, type)).toList());
      }
      Block block = first.block;
      Wire wire = out.wire(block.matrix());
      wire = block.byOutput() ? wire : wire.transpose(1, 0);
      if (!block.matrix().size(block.byOutput() ? 1 : 0).is(inputs)) {
        wire = out.slice(wire, 1, block.firstInput(), (long) block.firstInput() + inputs);
      }
      long[] rows =
          gates.stream()
              .mapToLong(gate -> gate.block.firstOutput())
              .flatMap(row -> LongStream.range(row, row + outputs))
              .toArray();
      return scaled(out, wire.apply("Gather", out.graph().ints(rows)), first.scale, type);
    }

    private boolean isBeside(Weights other) {
      Block beside =
          new Block(
              block.matrix(), block.byOutput(), block.firstInput(), other.block.firstOutput());
      return other.equals(new Weights(beside, scale));
    }

    /** Returns a square block of a constant, row by row, as [outputs,inputs]. */
    double[] values(int size, Scope scope) {
      Tensor matrix = known(scope.index().constant(block.matrix().name()));
      double[] all = matrix.toDoubleArray();
      int columns = matrix.shape()[1];
      double[] values = new double[size * size];
      for (int i = 0; i < values.length; i++) {
        int output = block.firstOutput() + i / size;
        int input = block.firstInput() + i % size;
        values[i] =
            scale * all[block.byOutput() ? output * columns + input : input * columns + output];
      }
      return values;
    }
  }

  /**
   * A row that is added to every row. Constants are added up, since an exporter may have folded a
   * zero state's product and its bias into one.
   *
   * @param computed the coefficient of each part that is not a constant
   */
  record Bias(Map<Part, Double> computed, List<Double> numbers) {
    /** Writes the bias as [1,width]. */
    Wire write(Draft out, ElementType type) {
      double[] row = numbers.stream().mapToDouble(number -> number).toArray();
      Wire sum = out.graph().constant("bias", Tensor.wrap(row, 1, row.length).cast(type));
      for (Map.Entry<Part, Double> part : computed.entrySet()) {
        sum = sum.add(scaled(out, part.getKey().write(out), part.getValue(), type));
      }
      return sum;
    }
  }

  /** Reads a sum that has this many columns. */
  static Gate of(Polynomial sum, int width, Scope scope) {
    Map<Part, Weights> products = new LinkedHashMap<>();
    Map<Part, Double> computed = new LinkedHashMap<>();
    double[] numbers = new double[width];
    sum.terms()
        .forEach(
            (term, scale) -> {
              require(term.size() <= 1);
              Factor factor = term.isEmpty() ? null : term.iterator().next();
              if (factor instanceof Product product) {
                require(
                    products.put(product.operand(), new Weights(product.weights(), scale)) == null);
              } else if (!(factor instanceof Part part)) {
                Arrays.setAll(numbers, i -> numbers[i] + scale);
              } else if (scope.index().constant(part.value().name()) != null) {
                double[] row = repeatedRow(part, scope);
                Arrays.setAll(numbers, i -> numbers[i] + scale * row[i]);
              } else if (!scope.isZero(part.value())) {
                require(part.rows().is(1) && part.step() != Part.EACH);
                computed.put(part, scale);
              }
            });
    return new Gate(products, new Bias(computed, Arrays.stream(numbers).boxed().toList()));
  }

  /** Returns the columns of a constant whose rows are all alike. */
  static double[] repeatedRow(Part part, Scope scope) {
    double[] all = known(scope.index().constant(part.value().name())).toDoubleArray();
    int width = part.all().width();
    require(all.length >= width);
    require(Arrays.equals(all, 0, all.length - width, all, width, all.length));
    return Arrays.copyOfRange(all, part.from(), part.from() + part.width());
  }

  private static Wire scaled(Draft out, Wire value, double scale, ElementType type) {
    return scale == 1 ? value : value.mul(out.scalar(scale, type));
  }
}
