package ai.rondo.internal.tensor;

import ai.rondo.tensor.ElementType;
import java.util.Arrays;

/**
 * The five kinds of array that hold all element types, so that types don't multiply code.
 *
 * <p>Arithmetic knows three of them. float16 and bfloat16 are held widened in {@code float[]}, and
 * bool (0 or 1) and the integers of 16 bits or more in {@code long[]}; it runs on the wide values,
 * and {@link #narrow} rounds or wraps once. int8 and uint8 share {@code byte[]}, which does not say
 * whether it is signed, so their values are read with {@link #get(ElementType, Object, int)}.
 */
public enum Storage {
  FLOATS,
  DOUBLES,
  LONGS,
  BYTES,
  STRINGS;

  /** Returns the storage of an element type. */
  public static Storage of(ElementType type) {
    return switch (type) {
      case FLOAT, FLOAT16, BFLOAT16 -> FLOATS;
      case DOUBLE -> DOUBLES;
      case INT16, UINT16, INT32, INT64, BOOL -> LONGS;
      case INT8, UINT8 -> BYTES;
      case STRING -> STRINGS;
    };
  }

  /** Returns a new array of zeros, or of empty strings. */
  public Object allocate(int length) {
    return switch (this) {
      case FLOATS -> new float[length];
      case DOUBLES -> new double[length];
      case LONGS -> new long[length];
      case BYTES -> new byte[length];
      case STRINGS -> {
        String[] strings = new String[length];
        Arrays.fill(strings, "");
        yield strings;
      }
    };
  }

  /** Returns the bytes that one element takes in memory. For a string that is its reference. */
  public int bytes() {
    return switch (this) {
      case FLOATS -> Float.BYTES;
      case DOUBLES, LONGS, STRINGS -> Long.BYTES;
      case BYTES -> Byte.BYTES;
    };
  }

  /** Returns the length of an array of any storage. */
  public static int length(Object array) {
    return java.lang.reflect.Array.getLength(array);
  }

  /** Returns whether a type is float16 or bfloat16, which are computed in float. */
  public static boolean isHalf(ElementType type) {
    return of(type) == FLOATS && isNarrow(type);
  }

  /** Returns whether results of this type need {@link #narrow} after arithmetic. */
  public static boolean isNarrow(ElementType type) {
    return switch (type) {
      case FLOAT16, BFLOAT16, INT16, UINT16, INT32, BOOL -> true;
      case FLOAT, DOUBLE, INT64, INT8, UINT8, STRING -> false;
    };
  }

  /** Rounds or wraps the first {@code count} elements, in place, to values that the type has. */
  public static void narrow(ElementType type, Object array, int count) {
    if (!isNarrow(type)) {
      return;
    }
    if (array instanceof float[] values) {
      boolean half = type == ElementType.FLOAT16;
      for (int i = 0; i < count; i++) {
        values[i] = half ? Float16.round(values[i]) : BFloat16.round(values[i]);
      }
      return;
    }
    long[] values = (long[]) array;
    if (type == ElementType.BOOL) {
      for (int i = 0; i < count; i++) {
        // Every number but 0 is negative itself or when negated.
        values[i] = (values[i] | -values[i]) >>> 63;
      }
    } else {
      int unused = Long.SIZE - Byte.SIZE * type.bytes();
      long mask = type == ElementType.UINT16 ? 0xFFFF : -1;
      for (int i = 0; i < count; i++) {
        values[i] = (values[i] << unused >> unused) & mask;
      }
    }
  }

  /** Returns the nearest value of a type that is held in {@code float[]}. */
  public static float round(ElementType type, double value) {
    return switch (type) {
      case FLOAT -> (float) value;
      case FLOAT16 -> Float16.round(value);
      case BFLOAT16 -> BFloat16.round(value);
      case DOUBLE, INT8, UINT8, INT16, UINT16, INT32, INT64, BOOL, STRING ->
          throw new IllegalArgumentException(type + " is not held in floats");
    };
  }

  /** Returns an integer wrapped around into the range of an integer type, or made a bool. */
  static long wrap(ElementType type, long value) {
    return switch (type) {
      case INT8 -> (byte) value;
      case UINT8 -> value & 0xFF;
      case INT16 -> (short) value;
      case UINT16 -> value & 0xFFFF;
      case INT32 -> (int) value;
      case INT64 -> value;
      case BOOL -> value != 0 ? 1 : 0;
      case FLOAT, DOUBLE, FLOAT16, BFLOAT16, STRING ->
          throw new IllegalArgumentException(type + " is not an integer type");
    };
  }

  /** Reads one element of floats, doubles or longs. Not for inner loops of the tuned path. */
  public static double get(Object array, int index) {
    if (array instanceof float[] floats) {
      return floats[index];
    }
    return array instanceof double[] doubles ? doubles[index] : (double) ((long[]) array)[index];
  }

  /** Reads one element of any numeric type, int8 and uint8 included. */
  public static double get(ElementType type, Object array, int index) {
    return array instanceof byte[] bytes ? (double) wrap(type, bytes[index]) : get(array, index);
  }

  /** Writes one element of any numeric storage. Not for inner loops of the tuned path. */
  public static void set(Object array, int index, double value) {
    if (array instanceof float[] floats) {
      floats[index] = (float) value;
    } else if (array instanceof double[] doubles) {
      doubles[index] = value;
    } else if (array instanceof long[] longs) {
      longs[index] = (long) value;
    } else {
      ((byte[]) array)[index] = (byte) (long) value;
    }
  }
}
