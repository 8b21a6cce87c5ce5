package ai.rondo.internal.trainer;

import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A weight with its optimiser's state. An update makes a new parameter, so that it can be undone.
 *
 * @param value the weight
 * @param moments the optimiser's running averages, each of the weight's type and shape
 * @param updates how often it has been updated
 */
public record Parameter(Tensor value, List<Tensor> moments, long updates) {
  /** Returns whether the value or a moment holds infinity or NaN, or is about to overflow. */
  public boolean overflows() {
    return !Double.isFinite(
        sumOfSquares(value) + moments.stream().mapToDouble(Parameter::sumOfSquares).sum());
  }

  /** Returns false if a tensor holds infinity or NaN, or is about to overflow. */
  public static boolean isFinite(Tensor tensor) {
    return !tensor.type().isFloatingPoint() || Double.isFinite(sumOfSquares(tensor));
  }

  /** Returns the name of the first tensor that is not finite. */
  public static Optional<String> firstNonFinite(Map<String, Tensor> tensors) {
    return tensors.entrySet().stream()
        .filter(entry -> !isFinite(entry.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  static Tensor zerosLike(Tensor like) {
    return Tensor.zeros(like.type(), like.shape());
  }

  static Object elements(Tensor tensor) {
    return DenseTensor.from(tensor).array();
  }

  /** Returns a + factor · b. */
  static Tensor sum(Tensor a, Tensor b, double factor) {
    Tensor sum = zerosLike(a);
    Object left = elements(a);
    Object right = elements(b);
    Object result = elements(sum);
    for (int i = 0, n = a.size(); i < n; i++) {
      Storage.set(result, i, Storage.get(left, i) + factor * Storage.get(right, i));
    }
    return sum;
  }

  /** Returns Σ x², which is finite only if every element is. */
  static double sumOfSquares(Tensor tensor) {
    Object elements = elements(tensor);
    double sum = 0;
    for (int i = 0, n = tensor.size(); i < n; i++) {
      double x = Storage.get(elements, i);
      sum += x * x;
    }
    return sum;
  }
}
