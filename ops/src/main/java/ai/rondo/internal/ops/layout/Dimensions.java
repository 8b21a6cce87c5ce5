package ai.rondo.internal.ops.layout;

import java.util.Arrays;

/** Arithmetic on shapes and strides. An edit returns a new array. */
public final class Dimensions {
  private Dimensions() {}

  /** Returns the dimensions with one of them changed. */
  public static int[] with(int[] shape, int axis, int size) {
    return splice(shape, axis, axis + 1, size);
  }

  /** Returns the dimensions with one of them left out. */
  public static int[] without(int[] shape, int axis) {
    return splice(shape, axis, axis + 1);
  }

  /** Returns the dimensions with a new one at this position. */
  public static int[] inserting(int[] shape, int axis, int size) {
    return splice(shape, axis, axis, size);
  }

  /**
   * Returns the dimensions with those from {@code from} up to, but without, {@code to} replaced.
   */
  public static int[] splice(int[] shape, int from, int to, int... replacement) {
    int[] result = Arrays.copyOf(shape, shape.length - (to - from) + replacement.length);
    System.arraycopy(replacement, 0, result, from, replacement.length);
    System.arraycopy(shape, to, result, from + replacement.length, shape.length - to);
    return result;
  }

  /** Returns a shape whose reduced axes are dropped, or kept with size 1. */
  public static int[] reduced(int[] shape, boolean[] reduced, boolean keepDims) {
    int[] result = new int[shape.length];
    int rank = 0;
    for (int axis = 0; axis < shape.length; axis++) {
      if (keepDims || !reduced[axis]) {
        result[rank++] = reduced[axis] ? 1 : shape[axis];
      }
    }
    return Arrays.copyOf(result, rank);
  }

  /** Returns the dimensions of a stack of matrices without the last two; none for a vector. */
  public static int[] batch(int[] shape) {
    return Arrays.copyOf(shape, Math.max(shape.length - 2, 0));
  }

  /** Returns the dimensions with more after them. */
  public static int[] appending(int[] shape, int... more) {
    return splice(shape, shape.length, shape.length, more);
  }

  public static int greatestCommonDivisor(int a, int b) {
    return b == 0 ? a : greatestCommonDivisor(b, a % b);
  }

  /** Returns where element {@code index} of a box lies under these strides, counting row-major. */
  public static int offset(int index, int[] box, int[] strides) {
    int offset = 0;
    for (int axis = box.length - 1, rest = index; axis >= 0; rest /= box[axis--]) {
      offset += rest % box[axis] * strides[axis];
    }
    return offset;
  }
}
