package ai.rondo.internal.network;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A float matrix, which may be held as directions and gains for weight normalisation.
 *
 * @param values [rows, columns]
 * @param gains [rows, 1], [1, columns] or a scalar; null for a plain matrix
 */
public record Weight(Tensor values, @Nullable Tensor gains) {
  /** Returns a plain matrix, converted to float. */
  public static Weight of(String name, Tensor values) {
    if (values.shape().length != 2 || values.size() == 0) {
      throw new InvalidDataException(
          name + " is " + values + ", expected a matrix that is not empty");
    }
    return new Weight(values.cast(ElementType.FLOAT), null);
  }

  /** Returns a vector of the given size as a matrix of one column. */
  public static Weight column(String name, Tensor values, int size) {
    if (values.size() != size
        || (values.shape().length != 1 && !Arrays.equals(values.shape(), new int[] {1, size}))) {
      throw new InvalidDataException(name + " is " + values + ", expected [" + size + "]");
    }
    return of(name, values.reshape(size, 1));
  }

  /** Returns a matrix drawn uniformly from ±bound. */
  public static Weight uniform(Random random, double bound, int rows, int columns) {
    float[] values = new float[Shapes.size(new int[] {rows, columns})];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) ((2 * random.nextDouble() - 1) * bound);
    }
    return new Weight(Tensor.wrap(values, rows, columns), null);
  }

  /** Returns the values of the matrices, one after another, under a shape. */
  public static Tensor join(List<Weight> parts, int... shape) {
    return Slices.concatenate(
            parts.stream().map(part -> part.values.reshape(part.values.size())).toList())
        .reshape(shape);
  }

  public int rows() {
    return values.shape()[0];
  }

  public int columns() {
    return values.shape()[1];
  }

  /** Returns this matrix as the directions for these gains. */
  public Weight withGains(String name, Tensor newGains) {
    int[] shape = newGains.shape();
    if (shape.length != 0
        && !Arrays.equals(shape, new int[] {rows(), 1})
        && !Arrays.equals(shape, new int[] {1, columns()})) {
      throw new InvalidDataException(
          name
              + " is "
              + newGains
              + ", expected ["
              + rows()
              + ",1], [1,"
              + columns()
              + "] or a scalar");
    }
    return new Weight(values, newGains);
  }

  /**
   * Returns the same weights with each row's norm as its gain, where PyTorch's weight_norm starts.
   */
  public Weight normalized(String name) {
    if (gains != null) {
      return this;
    }
    double[] norms = norms(values.toFloatArray(), rows(), columns());
    for (int row = 0; row < norms.length; row++) {
      if (norms[row] == 0) {
        throw new InvalidDataException(
            name + " cannot be normalised: row " + row + " is all zeros");
      }
    }
    return new Weight(values, Tensor.wrap(norms, rows(), 1).cast(ElementType.FLOAT));
  }

  /** Returns the matrix itself, with any weight normalisation computed. */
  public Tensor plain() {
    if (gains == null) {
      return values;
    }
    float[] factors = gains.toFloatArray();
    float[] result = values.toFloatArray();
    int run = gainAxis() == 0 ? result.length / factors.length : 1;
    double[] norms = norms(result, factors.length, run);
    for (int i = 0; i < result.length; i++) {
      int slice = i / run % factors.length;
      result[i] = (float) (result[i] * factors[slice] / norms[slice]);
    }
    return Tensor.wrap(result, values.shape());
  }

  /** Returns the norm of each of some slices, which take turns with this many elements each. */
  private static double[] norms(float[] elements, int slices, int run) {
    double[] squares = new double[slices];
    for (int i = 0; i < elements.length; i++) {
      squares[i / run % slices] += (double) elements[i] * elements[i];
    }
    return Arrays.stream(squares).map(Math::sqrt).toArray();
  }

  /** Returns the axis that the gains run along. */
  public int gainAxis() {
    return gains != null && gains.shape().length == 2 && gains.shape()[0] != rows() ? 1 : 0;
  }

  /** Returns the matrix whose row i is this one's row {@code source(i)}. */
  public Weight reordered(IntUnaryOperator source) {
    boolean perRow = gains != null && gains.size() > 1 && gainAxis() == 0;
    return new Weight(
        reordered(values, source), gains != null && perRow ? reordered(gains, source) : gains);
  }

  private static Tensor reordered(Tensor matrix, IntUnaryOperator source) {
    return Slices.take(matrix, 0, IntStream.range(0, matrix.shape()[0]).map(source).toArray());
  }

  /** Returns the matrix with rows and columns swapped. */
  public Weight transposed() {
    return new Weight(
        Slices.transposed(values),
        gains == null || gains.shape().length == 0 ? gains : Slices.transposed(gains));
  }
}
