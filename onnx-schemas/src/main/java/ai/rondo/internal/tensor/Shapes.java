package ai.rondo.internal.tensor;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import java.util.Arrays;

/** Arithmetic on shapes. */
public final class Shapes {
  /** The most elements that a Java array is sure to hold. */
  public static final int MAX_SIZE = Integer.MAX_VALUE - 1024;

  /** The most axes of a tensor. Shapes are copied freely, so they must stay small. */
  public static final int MAX_RANK = 128;

  private Shapes() {}

  /** Returns the number of elements, refusing negative dimensions and overflow. */
  public static int size(int[] shape) {
    return size(shape, 0, shape.length);
  }

  /** Returns the product of the dimensions from {@code from} up to, but without, {@code to}. */
  public static int size(int[] shape, int from, int to) {
    if (shape.length > MAX_RANK) {
      throw new LimitExceededException(
          "a shape has " + shape.length + " axes, expected at most " + MAX_RANK);
    }
    long size = 1;
    for (int axis = from; axis < to; axis++) {
      if (shape[axis] < 0) {
        throw new InvalidDataException("shape " + format(shape) + " has a negative dimension");
      }
      size = Math.min(size * shape[axis], MAX_SIZE + 1L);
    }
    if (size > MAX_SIZE) {
      throw new LimitExceededException(
          "shape " + format(shape) + " has more elements than a Java array can hold");
    }
    return (int) size;
  }

  /** Narrows a dimension that a model gave or that was computed from its values. */
  public static int dimension(long value) {
    if (value < 0) {
      throw new InvalidDataException("dimension " + value + " is negative");
    }
    if (value > MAX_SIZE) {
      throw new LimitExceededException(
          "dimension " + value + " is more than a Java array can hold");
    }
    return (int) value;
  }

  /** Resolves an axis that may count from the end. */
  public static int axis(long axis, int rank) {
    if (axis < -rank || axis >= rank) {
      throw new InvalidDataException("axis " + axis + " is out of range for rank " + rank);
    }
    return (int) (axis < 0 ? axis + rank : axis);
  }

  /** Returns the distance, in elements, between neighbours along each axis. */
  public static int[] strides(int[] shape) {
    int[] strides = new int[shape.length];
    int stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= shape[axis];
    }
    return strides;
  }

  /** Returns the shape that both broadcast to, by NumPy's rule. */
  public static int[] broadcast(int[] a, int[] b) {
    int[] shape = new int[Math.max(a.length, b.length)];
    for (int back = 1; back <= shape.length; back++) {
      int x = back <= a.length ? a[a.length - back] : 1;
      int y = back <= b.length ? b[b.length - back] : 1;
      if (x != y && x != 1 && y != 1) {
        throw new InvalidDataException(
            "shapes " + format(a) + " and " + format(b) + " do not broadcast");
      }
      shape[shape.length - back] = x == 1 ? y : x;
    }
    return shape;
  }

  /**
   * Returns strides that read {@code shape} as if expanded to {@code rank} axes: 0 where it
   * repeats.
   */
  public static int[] broadcastStrides(int[] shape, int rank) {
    int[] own = strides(shape);
    int[] strides = new int[rank];
    for (int axis = 0; axis < shape.length; axis++) {
      strides[rank - shape.length + axis] = shape[axis] == 1 ? 0 : own[axis];
    }
    return strides;
  }

  /** Formats a shape as {@code [1,12,3]}. */
  public static String format(int[] shape) {
    return Arrays.toString(shape).replace(" ", "");
  }
}
