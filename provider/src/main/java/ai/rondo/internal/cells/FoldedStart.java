package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.internal.cells.Gate.Bias;
import ai.rondo.internal.cells.Gate.Weights;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the state that an unrolled cell starts from, where the exporter has folded its products
 * into the first step's biases. For a learned state h, the differences of the biases are R·h.
 */
final class FoldedStart {
  /** Exporters fold only small products, and solving takes the cube of the size. */
  private static final int MAX_SIZE = 256;

  /** A few roundings of a float. */
  private static final double TOLERANCE = 1e-6;

  private FoldedStart() {}

  /**
   * Returns one row of the state from which a layer takes a given first step.
   *
   * @param first that step as a layer, which lacks some weights of the state
   * @param kept the state itself, if the step reads it elsewhere
   */
  static double[] of(Layer layer, Layer first, @Nullable Part kept, Scope scope) {
    require(first.kind().equals(layer.kind()) && first.size() == layer.size());
    require(first.widths().equals(layer.widths()) && first.onInputs().equals(layer.onInputs()));
    require(layer.onState().entrySet().containsAll(first.onState().entrySet()));
    int size = layer.size();
    if (first.biases().equals(layer.biases()) && (kept == null || scope.isZero(kept.value()))) {
      return new double[size];
    }

    // Each equation has its coefficients, followed by its right side.
    require(size <= MAX_SIZE);
    List<double[]> equations = new ArrayList<>();
    for (int gate = 0; gate < layer.biases().size(); gate++) {
      Bias own = layer.biases().get(gate);
      Bias folded = first.biases().get(gate);
      require(own.computed().equals(folded.computed()));
      Weights weights = first.onState().containsKey(gate) ? null : layer.onState().get(gate);
      double[] matrix = weights == null ? null : weights.values(size, scope);
      for (int unit = 0; unit < size; unit++) {
        double[] equation = new double[size + 1];
        if (matrix != null) {
          System.arraycopy(matrix, unit * size, equation, 0, size);
        }
        equation[size] = folded.numbers().get(unit) - own.numbers().get(unit);
        equations.add(equation);
      }
    }
    double[] state = kept == null ? leastSquares(equations, size) : Gate.repeatedRow(kept, scope);
    for (double[] equation : equations) {
      double[] terms = IntStream.range(0, size).mapToDouble(i -> equation[i] * state[i]).toArray();
      double scale = 1 + Math.abs(equation[size]);
      require(Math.abs(Arrays.stream(terms).sum() - equation[size]) <= TOLERANCE * scale);
      // Large terms that cancel would lose that accuracy in floats.
      require(Arrays.stream(terms).allMatch(term -> Math.abs(term) <= 4 * scale));
    }
    return state;
  }

  /** Solves the normal equations, which need no pivoting. The result may hold NaN. */
  private static double[] leastSquares(List<double[]> equations, int size) {
    double[][] normal = new double[size][size + 1];
    for (double[] equation : equations) {
      for (int i = 0; i < size; i++) {
        addMultiple(normal[i], equation[i], equation);
      }
    }
    for (int pivot = 0; pivot < size; pivot++) {
      for (int i = 0; i < size; i++) {
        if (i != pivot) {
          addMultiple(normal[i], -normal[i][pivot] / normal[pivot][pivot], normal[pivot]);
        }
      }
    }
    return IntStream.range(0, size).mapToDouble(i -> normal[i][size] / normal[i][i]).toArray();
  }

  private static void addMultiple(double[] sum, double factor, double[] row) {
    for (int i = 0; i < sum.length; i++) {
      sum[i] += factor * row[i];
    }
  }
}
