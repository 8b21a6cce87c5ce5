package ai.rondo.fuzz;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Draws the numbers and tensors that code tends to get wrong: huge, zero, negative, off by one. */
final class Oddities {
  private static final long[] HUGE = {
    1000,
    46_341,
    65_536,
    1 << 20,
    1 << 28,
    1 << 30,
    Integer.MAX_VALUE - 2000,
    Integer.MAX_VALUE,
    1L << 31,
    1L << 32,
    (1L << 32) + 1,
    1L << 62,
    Long.MAX_VALUE
  };
  private static final double[] REALS = {
    0,
    -1,
    1,
    0.5,
    2,
    1e-30,
    1e9,
    -1e9,
    3e38,
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY
  };
  private static final int MAX_ELEMENTS = 20_000;
  private static final List<ElementType> TYPES = List.of(ElementType.values());

  private final SplittableRandom random;

  Oddities(SplittableRandom random) {
    this.random = random;
  }

  long integer(long old) {
    long huge = HUGE[random.nextInt(HUGE.length)];
    return switch (random.nextInt(8)) {
      case 0, 1 -> huge;
      case 2 -> -huge - random.nextInt(2);
      case 3 -> old + 2L * random.nextInt(2) - 1;
      case 4 -> 0;
      default -> random.nextInt(-3, 7);
    };
  }

  double real() {
    return REALS[random.nextInt(REALS.length)];
  }

  ElementType type() {
    return TYPES.get(random.nextInt(TYPES.size()));
  }

  /** Returns a tensor with another type, shape or element. */
  Tensor tensor(Tensor old) {
    int choice = random.nextInt(old.type().isFloatingPoint() ? 6 : 12);
    if (choice == 0) {
      return old.cast(type());
    }
    if (choice < 5 || old.size() == 0) {
      return refilled(old, shape(old.shape()));
    }
    int at = random.nextInt(old.size());
    if (old.type().isFloatingPoint()) {
      double[] values = old.toDoubleArray();
      values[at] = real();
      return Tensor.wrap(values, old.shape()).cast(old.type());
    }
    long[] values = old.toLongArray();
    values[at] = integer(values[at]);
    return Tensor.wrap(values, old.shape()).cast(old.type());
  }

  /** Returns a tensor whose axes of one size all have another, so that operands still match. */
  static Tensor resized(Tensor old, int from, int to) {
    return refilled(
        old, Arrays.stream(old.shape()).map(size -> size == from ? to : size).toArray());
  }

  /** Returns a tensor of the same type and shape with other elements. */
  Tensor redrawn(Tensor old) {
    if (old.type().isFloatingPoint()) {
      return Tensor.wrap(random.doubles(old.size(), -1, 1).toArray(), old.shape()).cast(old.type());
    }
    long[] values = old.toLongArray();
    Arrays.setAll(values, i -> random.nextInt(3) == 0 ? random.nextInt(3) : values[i]);
    return Tensor.wrap(values, old.shape()).cast(old.type());
  }

  /** Returns the length of an axis, which may be huge because another axis may be empty. */
  int size() {
    return random.nextInt(4) == 0 ? (int) HUGE[random.nextInt(7)] : random.nextInt(5);
  }

  private int[] shape(int[] old) {
    List<Integer> shape = new ArrayList<>(Arrays.stream(old).boxed().toList());
    int choice = old.length == 0 ? 0 : random.nextInt(6);
    if (choice == 0) {
      shape.add(random.nextInt(old.length + 1), random.nextBoolean() ? 1 : size());
    } else if (choice == 1) {
      shape.remove(random.nextInt(old.length));
    } else {
      shape.set(random.nextInt(old.length), size());
      if (choice == 2) {
        shape.replaceAll(size -> random.nextBoolean() ? size : size());
      }
    }
    return shape.stream().mapToInt(Integer::intValue).toArray();
  }

  /**
   * Repeats a tensor's elements in a shape, of which the shortest axis is emptied if it is large.
   */
  private static Tensor refilled(Tensor old, int[] shape) {
    if (Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b) > MAX_ELEMENTS) {
      int shortest = 0;
      for (int axis = 1; axis < shape.length; axis++) {
        shortest = shape[axis] < shape[shortest] ? axis : shortest;
      }
      shape[shortest] = 0;
    }
    double[] source = old.size() == 0 ? new double[] {1} : old.toDoubleArray();
    double[] values = new double[Shapes.size(shape)];
    Arrays.setAll(values, i -> source[i % source.length]);
    return Tensor.wrap(values, shape).cast(old.type());
  }
}
