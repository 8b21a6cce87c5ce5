package ai.rondo.conformance;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Casts;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * How far a floating-point value may be from the expected one: {@code absolute + relative ·
 * |expected|}. NaN equals NaN, an infinity equals itself, and integers, booleans and strings must
 * be equal.
 *
 * @param relative the part that grows with the expected value, often called rtol
 * @param absolute the fixed part, often called atol
 */
public record Tolerance(double relative, double absolute) {
  /** The tolerance of ONNX's own backend tests. */
  public static final Tolerance ONNX = new Tolerance(1e-3, 1e-7);

  private static final Comparison MISSING =
      new Comparison(Double.POSITIVE_INFINITY, 0, Optional.of("is missing"));

  /** Refuses parts that are negative or not finite. */
  public Tolerance {
    if (!(relative >= 0 && absolute >= 0 && Double.isFinite(relative + absolute))) {
      throw new InvalidDataException(
          "rtol is "
              + relative
              + " and atol is "
              + absolute
              + ", expected finite numbers that are not negative");
    }
  }

  /** Compares each expected value with the actual one of the same name, in the expected order. */
  public Map<String, Comparison> compare(
      Map<String, ? extends Value> actual, Map<String, ? extends Value> expected) {
    Map<String, Comparison> comparisons = new LinkedHashMap<>();
    for (Map.Entry<String, ? extends Value> wanted : expected.entrySet()) {
      Value found = actual.get(wanted.getKey());
      comparisons.put(wanted.getKey(), found == null ? MISSING : compare(found, wanted.getValue()));
    }
    return comparisons;
  }

  /** Compares the types, shapes and elements of two values. */
  public Comparison compare(Value actual, Value expected) {
    if (actual instanceof Tensor a && expected instanceof Tensor e) {
      return compareTensors(a, e);
    }
    if (!(actual instanceof TensorSequence a && expected instanceof TensorSequence e)
        || a.type() != e.type()
        || a.tensors().size() != e.tensors().size()) {
      return unlike(actual, expected);
    }
    double largest = 0;
    double size = 0;
    String mismatch = null;
    for (int i = 0; i < a.tensors().size(); i++) {
      Comparison item = compareTensors(a.tensors().get(i), e.tensors().get(i));
      largest = Math.max(largest, item.largestError());
      size = Math.max(size, item.largestExpected());
      if (mismatch == null && !item.matches()) {
        mismatch = "item " + i + ": " + item;
      }
    }
    return new Comparison(largest, size, Optional.ofNullable(mismatch));
  }

  private Comparison compareTensors(Tensor actual, Tensor expected) {
    if (actual.type() != expected.type() || !Arrays.equals(actual.shape(), expected.shape())) {
      return unlike(actual, expected);
    }
    Object found = DenseTensor.from(actual).array();
    Object wanted = DenseTensor.from(expected).array();
    double largest = 0;
    double size = 0;
    int wrong = 0;
    int first = 0;
    for (int i = 0; i < actual.size(); i++) {
      double error = error(actual.type(), found, wanted, i);
      largest = Math.max(largest, error);
      double magnitude =
          wanted instanceof String[] ? 1 : Math.abs(Storage.get(actual.type(), wanted, i));
      size = Double.isFinite(magnitude) ? Math.max(size, magnitude) : size;
      boolean close =
          error == 0
              || (actual.type().isFloatingPoint()
                  && Double.isFinite(error)
                  && error <= absolute + relative * magnitude);
      if (!close && wrong++ == 0) {
        first = i;
      }
    }
    if (wrong == 0) {
      return new Comparison(largest, size, Optional.empty());
    }
    String mismatch =
        String.format(
            Locale.ROOT,
            "%d of %d values differ, by up to %.3g; the first, at %s, is %s, expected %s",
            wrong,
            actual.size(),
            largest,
            position(first, actual.shape()),
            Casts.describe(actual, first),
            Casts.describe(expected, first));
    return new Comparison(largest, size, Optional.of(mismatch));
  }

  /**
   * Returns the distance, which is infinite when only one side is NaN, and 1 between unequal
   * strings.
   */
  private static double error(ElementType type, Object found, Object wanted, int index) {
    if (found instanceof String[] x && wanted instanceof String[] y) {
      return x[index].equals(y[index]) ? 0 : 1;
    }
    double a = Storage.get(type, found, index);
    double e = Storage.get(type, wanted, index);
    if (found instanceof long[] x && wanted instanceof long[] y) {
      return x[index] == y[index] ? 0 : Math.max(1, Math.abs(a - e));
    }
    if (Double.compare(a, e) == 0) {
      return 0;
    }
    return Double.isNaN(a - e) ? Double.POSITIVE_INFINITY : Math.abs(a - e);
  }

  private static String position(int index, int[] shape) {
    int[] strides = Shapes.strides(shape);
    int[] position = new int[shape.length];
    Arrays.setAll(position, axis -> index / strides[axis] % shape[axis]);
    return Shapes.format(position);
  }

  private static Comparison unlike(Value actual, Value expected) {
    return new Comparison(
        Double.POSITIVE_INFINITY, 0, Optional.of("is " + actual + ", expected " + expected));
  }
}
