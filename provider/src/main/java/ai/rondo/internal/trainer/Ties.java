package ai.rondo.internal.trainer;

import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Finds the constants that are copies of one weight. An exporter stores a weight once for each step
 * of an unrolled cell, and a tied embedding once more, transposed, for the head.
 */
final class Ties {
  /**
   * A constant that holds another's elements. Their shapes may differ in axes of size 1.
   *
   * @param name the constant
   * @param shape its own shape
   * @param transposed whether it holds the other matrix transposed
   */
  record Copy(String name, List<Integer> shape, boolean transposed) {
    /** Returns this constant's value, given the original's. */
    Tensor from(Tensor original) {
      int[] sizes = shape.stream().mapToInt(Integer::intValue).toArray();
      return (transposed ? transpose(original) : original).reshape(sizes);
    }

    /** Returns a gradient by this constant as one by the original. */
    Tensor back(Tensor gradient, Tensor original) {
      return (transposed ? transpose(gradient) : gradient).reshape(original.shape());
    }
  }

  private Ties() {}

  /** Groups constants. The first of each group stands for it, and is given with its copies. */
  static Map<String, List<Copy>> among(Map<String, Tensor> constants) {
    Map<String, List<Copy>> groups = new LinkedHashMap<>();
    Map<Long, List<String>> byContent = new HashMap<>();
    for (Map.Entry<String, Tensor> constant : constants.entrySet()) {
      Tensor value = constant.getValue();
      List<String> similar =
          isTrivial(value) || isHandWritten(value)
              ? new ArrayList<>()
              : byContent.computeIfAbsent(contentHash(value), hash -> new ArrayList<>());
      boolean copied = false;
      for (int i = 0; i < similar.size() && !copied; i++) {
        Tensor original = Objects.requireNonNull(constants.get(similar.get(i)));
        Optional<Copy> copy = asCopy(constant.getKey(), value, original);
        copy.ifPresent(Objects.requireNonNull(groups.get(similar.get(i)))::add);
        copied = copy.isPresent();
      }
      if (!copied) {
        similar.add(constant.getKey());
        groups.put(constant.getKey(), new ArrayList<>());
      }
    }
    return groups;
  }

  /**
   * Returns whether a constant holds at most one number besides 0. Initialisers make such constants
   * alike in unrelated layers: zero biases, gains of 1, a forget gate's bias, an identity matrix.
   */
  static boolean isTrivial(Tensor value) {
    Object elements = Parameter.elements(value);
    double seen = 0;
    for (int i = 0, n = value.size(); i < n; i++) {
      double x = Storage.get(elements, i);
      if (x != 0 && seen != 0 && x != seen) {
        return false;
      }
      seen = x != 0 ? x : seen;
    }
    return true;
  }

  /** Returns whether a constant is a few whole numbers, which may well be equal by chance. */
  private static boolean isHandWritten(Tensor value) {
    return value.size() < 4
        && Arrays.stream(value.toDoubleArray()).allMatch(x -> x == Math.rint(x));
  }

  private static Optional<Copy> asCopy(String name, Tensor value, Tensor original) {
    List<Integer> shape = Arrays.stream(value.shape()).boxed().toList();
    Tensor plain = squeezed(value);
    if (plain.equals(squeezed(original))) {
      return Optional.of(new Copy(name, shape, false));
    }
    return plain.shape().length == 2 && transpose(plain).equals(squeezed(original))
        ? Optional.of(new Copy(name, shape, true))
        : Optional.empty();
  }

  /** Returns a hash that doesn't depend on the order of the elements. */
  private static long contentHash(Tensor value) {
    Object elements = Parameter.elements(value);
    long hash = 0;
    for (int i = 0, n = value.size(); i < n; i++) {
      hash += Double.hashCode(Storage.get(elements, i));
    }
    return hash;
  }

  /** Returns a tensor without its axes of size 1. */
  static Tensor squeezed(Tensor tensor) {
    return tensor.reshape(Arrays.stream(tensor.shape()).filter(size -> size != 1).toArray());
  }

  /** Transposes a tensor that has two axes besides those of size 1. */
  static Tensor transpose(Tensor matrix) {
    return Slices.transposed(squeezed(matrix));
  }
}
