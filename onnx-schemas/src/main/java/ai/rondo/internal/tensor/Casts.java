package ai.rondo.internal.tensor;

import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;

/** Converts elements from one type to another, as ONNX's Cast does. */
public final class Casts {
  private Casts() {}

  /** Returns a new array with the first {@code count} elements of the source converted. */
  public static Object converted(ElementType from, Object source, ElementType to, int count) {
    if (to == ElementType.FLOAT && source instanceof float[] floats) {
      return Arrays.copyOf(floats, count);
    }
    Object target = Storage.of(to).allocate(count);
    convert(from, source, to, target, count);
    return target;
  }

  /** Converts the first {@code count} elements of the source into the target. */
  public static void convert(
      ElementType from, Object source, ElementType to, Object target, int count) {
    if (source.getClass() == target.getClass()) {
      System.arraycopy(source, 0, target, 0, count);
      if (from != to) {
        Storage.narrow(to, target, count);
      }
    } else if (source instanceof long[] longs && to == ElementType.FLOAT) {
      float[] floats = (float[]) target;
      for (int i = 0; i < count; i++) {
        floats[i] = (float) longs[i];
      }
    } else if (source instanceof float[] floats && to == ElementType.BOOL) {
      long[] longs = (long[]) target;
      for (int i = 0; i < count; i++) {
        // The sign is dropped, so that both zeros are false.
        longs[i] = -(Float.floatToRawIntBits(floats[i]) & 0x7FFFFFFFL) >>> 63;
      }
    } else if (source instanceof float[] floats && target instanceof long[] longs) {
      for (int i = 0; i < count; i++) {
        longs[i] = (long) floats[i];
      }
      Storage.narrow(to, target, count);
    } else {
      convert(from, source, to, target, 0, count);
    }
  }

  /** Converts the elements from {@code first} up to {@code end}, between two kinds of array. */
  public static void convert(
      ElementType from, Object source, ElementType to, Object target, int first, int end) {
    switch (Storage.of(to)) {
      case FLOATS -> {
        float[] floats = (float[]) target;
        for (int i = first; i < end; i++) {
          floats[i] = Storage.round(to, real(from, source, i));
        }
      }
      case DOUBLES -> {
        double[] doubles = (double[]) target;
        for (int i = first; i < end; i++) {
          doubles[i] = real(from, source, i);
        }
      }
      case LONGS -> {
        long[] longs = (long[]) target;
        for (int i = first; i < end; i++) {
          longs[i] =
              to == ElementType.BOOL
                  ? (real(from, source, i) != 0 ? 1 : 0)
                  : Storage.wrap(to, integer(from, source, i));
        }
      }
      case BYTES -> {
        byte[] bytes = (byte[]) target;
        for (int i = first; i < end; i++) {
          bytes[i] = (byte) integer(from, source, i);
        }
      }
      case STRINGS -> {
        String[] strings = (String[]) target;
        for (int i = first; i < end; i++) {
          strings[i] =
              from.isFloatingPoint()
                  ? Numerals.format(real(from, source, i))
                  : Long.toString(integer(from, source, i));
        }
      }
    }
  }

  /** Returns one element in full, as CSV holds it: a string is quoted, with its quotes doubled. */
  public static String describe(Tensor tensor, int index) {
    Object array = DenseTensor.from(tensor).array();
    return switch (Storage.of(tensor.type())) {
      case FLOATS, DOUBLES -> String.valueOf(java.lang.reflect.Array.get(array, index));
      case LONGS, BYTES -> Long.toString(integer(tensor.type(), array, index));
      case STRINGS -> '"' + ((String[]) array)[index].replace("\"", "\"\"") + '"';
    };
  }

  private static double real(ElementType type, Object array, int index) {
    return array instanceof String[] strings
        ? Numerals.parseReal(strings[index])
        : Storage.get(type, array, index);
  }

  private static long integer(ElementType type, Object array, int index) {
    if (array instanceof long[] longs) {
      return longs[index];
    }
    return array instanceof String[] strings
        ? Numerals.parseInteger(strings[index])
        : (long) Storage.get(type, array, index);
  }
}
