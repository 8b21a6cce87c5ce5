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

/**
 * What goes into one activation of a cell: some matrix products and a bias.
 *
 * @param products the weights that each operand is multiplied by
 */
record Gate(Map<Part, Weights> products, Bias bias) {
  /** A block of a matrix, times a number. */
  record Weights(Block block, double scale) {
    /** Writes the block as [outputs,inputs]. */
    Wire write(Draft out, int outputs, int inputs, ElementType type) {
      int axis = block.byOutput() ? 0 : 1;
      Wire wire = out.wire(block.matrix());
      wire = cut(out, wire, axis, block.firstOutput(), outputs);
      wire = cut(out, wire, 1 - axis, block.firstInput(), inputs);
      return scaled(out, block.byOutput() ? wire : wire.transpose(1, 0), scale, type);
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

    private Wire cut(Draft out, Wire wire, int axis, long from, long count) {
      return block.matrix().size(axis).is(count) ? wire : out.slice(wire, axis, from, from + count);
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
