package ai.rondo.internal.trainer;

import ai.rondo.internal.tensor.Slices;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * Finds the constants that are copies of one weight. An exporter stores a weight once for each step
 * of an unrolled cell, and a tied embedding once more, transposed, for the head.
 */
final class Ties {
  /**
   * One of the constants that hold a weight. Their shapes may differ in axes of size 1.
   *
   * @param name the constant
   * @param value its value in the model
   * @param transposed whether it holds the weight's matrix transposed
   */
  record Copy(String name, Tensor value, boolean transposed) {
    /** Returns this constant's value, given the weight's. */
    Tensor from(Tensor weight) {
      return (transposed ? transpose(weight) : weight).reshape(value.shape());
    }

    /** Returns a gradient by this constant as one by the weight. */
    Tensor back(Tensor gradient, Tensor weight) {
      return (transposed ? transpose(gradient) : gradient).reshape(weight.shape());
    }
  }

  private Ties() {}

  /**
   * Groups constants with their copies. The first of each group stands for it.
   *
   * @param mayBeOne is asked about two constants that have the same elements
   */
  static List<List<Copy>> among(
      Map<String, Tensor> constants, BiPredicate<String, String> mayBeOne) {
    List<List<Copy>> groups = new ArrayList<>();
    Map<Long, List<List<Copy>>> byContent = new HashMap<>();
    constants.forEach(
        (name, value) -> {
          List<List<Copy>> similar =
              isTrivial(value) || isHandWritten(value)
                  ? new ArrayList<>()
                  : byContent.computeIfAbsent(contentHash(value), hash -> new ArrayList<>());
          Tensor plain = squeezed(value);
          for (List<Copy> group : similar) {
            Tensor original = squeezed(group.get(0).value());
            boolean equal = plain.equals(original);
            if ((equal || (plain.shape().length == 2 && transpose(plain).equals(original)))
                && mayBeOne.test(group.get(0).name(), name)) {
              group.add(new Copy(name, value, !equal));
              return;
            }
          }
          List<Copy> group = new ArrayList<>(List.of(new Copy(name, value, false)));
          similar.add(group);
          groups.add(group);
        });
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
