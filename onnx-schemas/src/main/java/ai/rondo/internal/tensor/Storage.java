package ai.rondo.internal.tensor;

import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/**
 * The three kinds of array that hold all element types, so that types don't multiply code.
 *
 * <p>A narrow type is held widened: float16 in {@code float[]}, and every integer and bool (0 or 1)
 * in {@code long[]}. Arithmetic runs on the wide values and {@link #narrow} rounds or wraps once.
 */
public enum Storage {
  FLOATS,
  DOUBLES,
  LONGS;

  /** Returns the storage of an element type. */
  public static Storage of(ElementType type) {
    if (type == ElementType.DOUBLE) {
      return DOUBLES;
    }
    return type.isFloatingPoint() ? FLOATS : LONGS;
  }

  /** Returns a new array of zeros. */
  public Object allocate(int length) {
    if (this == FLOATS) {
      return new float[length];
    }
    return this == DOUBLES ? new double[length] : new long[length];
  }

  /** Returns the bytes that one element takes in memory. */
  public int bytes() {
    return this == FLOATS ? Float.BYTES : Long.BYTES;
  }

  /** Returns the length of an array of any storage. */
  public static int length(Object array) {
    return java.lang.reflect.Array.getLength(array);
  }

  /** Returns whether results of this type need {@link #narrow} after arithmetic. */
  public static boolean isNarrow(ElementType type) {
    return type != ElementType.FLOAT && type != ElementType.DOUBLE && type != ElementType.INT64;
  }

  /** Rounds or wraps the first {@code count} elements, in place, to values that the type has. */
  public static void narrow(ElementType type, Object array, int count) {
    if (type == ElementType.FLOAT16) {
      float[] values = (float[]) array;
      for (int i = 0; i < count; i++) {
        values[i] = Float16.round(values[i]);
      }
    } else if (isNarrow(type)) {
      long[] values = (long[]) array;
      for (int i = 0; i < count; i++) {
        values[i] =
            switch (type) {
              case INT32 -> (int) values[i];
              case INT8 -> (byte) values[i];
              case UINT8 -> values[i] & 0xFF;
              default -> values[i] != 0 ? 1 : 0;
            };
      }
    }
  }

  /** Returns a new array with the first {@code count} elements converted to a type. */
  public static Object converted(Object source, int count, ElementType type) {
    if (type == ElementType.FLOAT && source instanceof float[] floats) {
      return Arrays.copyOf(floats, count);
    }
    Object target = of(type).allocate(count);
    convert(source, target, count, type);
    return target;
  }

  /**
   * Converts the first {@code count} elements into an array of the type's storage, as Cast does.
   */
  public static void convert(Object source, Object target, int count, ElementType type) {
    if (source.getClass() == target.getClass()) {
      System.arraycopy(source, 0, target, 0, count);
    } else if (target instanceof long[] longs) {
      for (int i = 0; i < count; i++) {
        double value = get(source, i);
        longs[i] = type == ElementType.BOOL ? (value != 0 ? 1 : 0) : (long) value;
      }
    } else if (target instanceof float[] floats) {
      for (int i = 0; i < count; i++) {
        double value = get(source, i);
        floats[i] = type == ElementType.FLOAT16 ? Float16.round(value) : (float) value;
      }
    } else {
      double[] doubles = (double[]) target;
      for (int i = 0; i < count; i++) {
        doubles[i] = get(source, i);
      }
    }
    narrow(type, target, count);
  }

  /** Reads one element of an array of any storage. Not for inner loops of the tuned path. */
  public static double get(Object array, int index) {
    if (array instanceof float[] floats) {
      return floats[index];
    }
    return array instanceof double[] doubles ? doubles[index] : (double) ((long[]) array)[index];
  }

  /** Writes one element of an array of any storage. Not for inner loops of the tuned path. */
  public static void set(Object array, int index, double value) {
    if (array instanceof float[] floats) {
      floats[index] = (float) value;
    } else if (array instanceof double[] doubles) {
      doubles[index] = value;
    } else {
      ((long[]) array)[index] = (long) value;
    }
  }
}
