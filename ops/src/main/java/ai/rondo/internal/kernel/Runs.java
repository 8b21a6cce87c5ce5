package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Storage;
import java.util.Arrays;

/**
 * Moves evenly spaced elements between arrays of any storage, or between {@link Region}s. A
 * contiguous run may also cross from the one to the other.
 */
public final class Runs {
  /** From this length on, a contiguous run is worth the call to {@code System.arraycopy}. */
  public static final int LONG_RUN = 8;

  private Runs() {}

  /** Copies {@code count} elements. A source step of 0 repeats one element. */
  public static void copy(
      Object source, int from, int sourceStep, Object target, int to, int targetStep, int count) {
    if (source instanceof Region || target instanceof Region) {
      copyOffHeap(source, from, sourceStep, target, to, targetStep, count);
    } else if (sourceStep == 1 && targetStep == 1 && count >= LONG_RUN) {
      System.arraycopy(source, from, target, to, count);
    } else if (sourceStep == 2 && targetStep == 1 && source instanceof float[] floats) {
      // The commonest stride; as a constant it lets the compiler drop the bounds checks.
      float[] result = (float[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i] = floats[from + 2 * i];
      }
    } else if (source instanceof float[] floats) {
      float[] result = (float[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i * targetStep] = floats[from + i * sourceStep];
      }
    } else if (source instanceof double[] doubles) {
      double[] result = (double[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i * targetStep] = doubles[from + i * sourceStep];
      }
    } else if (source instanceof long[] longs) {
      long[] result = (long[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i * targetStep] = longs[from + i * sourceStep];
      }
    } else {
      copyRare(source, from, sourceStep, target, to, targetStep, count);
    }
  }

  /** Copies a contiguous run. */
  public static void copy(Object source, int from, Object target, int to, int count) {
    copy(source, from, 1, target, to, 1, count);
  }

  /** Copies rows of contiguous elements, whose starts are evenly spaced. */
  public static void copyRows(
      int rows,
      int n,
      Object source,
      int from,
      int sourceRow,
      Object target,
      int to,
      int targetRow) {
    if (target instanceof Region region) {
      region.copy(1, rows, n, source, from, 0, sourceRow, 1, to, 0, targetRow, 1);
      return;
    }
    for (int i = 0; i < rows; i++) {
      System.arraycopy(source, from + i * sourceRow, target, to + i * targetRow, n);
    }
  }

  private static void copyOffHeap(
      Object source, int from, int sourceStep, Object target, int to, int targetStep, int count) {
    if (source instanceof Region && target instanceof Region region) {
      region.copy(1, 1, count, source, from, 0, 0, sourceStep, to, 0, 0, targetStep);
    } else if (sourceStep != 1 || targetStep != 1) {
      throw new IllegalArgumentException("only a contiguous run can leave or enter the heap");
    } else if (target instanceof Region region) {
      region.write(to, source, from, count);
    } else {
      ((Region) source).read(from, target, to, count);
    }
  }

  /** Reads one element of floats, doubles, longs or a region. Not for inner loops. */
  public static double get(Object array, int at) {
    return array instanceof Region region ? region.get(at) : Storage.get(array, at);
  }

  /** Writes one element of any numeric storage, or of a region. Not for inner loops. */
  public static void set(Object array, int at, double value) {
    if (array instanceof Region region) {
      region.set(at, (float) value);
    } else {
      Storage.set(array, at, value);
    }
  }

  /** Copies bytes or strings. */
  private static void copyRare(
      Object source, int from, int sourceStep, Object target, int to, int targetStep, int count) {
    if (source instanceof byte[] bytes) {
      byte[] result = (byte[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i * targetStep] = bytes[from + i * sourceStep];
      }
    } else {
      String[] strings = (String[]) source;
      String[] result = (String[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i * targetStep] = strings[from + i * sourceStep];
      }
    }
  }

  /** Repeats one element of the source {@code count} times. */
  public static void fill(Object source, int from, Object target, int to, int count) {
    if (source instanceof float[] floats) {
      Arrays.fill((float[]) target, to, to + count, floats[from]);
    } else if (source instanceof Region) {
      copy(source, from, 0, target, to, 1, count);
    } else if (source instanceof double[] doubles) {
      Arrays.fill((double[]) target, to, to + count, doubles[from]);
    } else if (source instanceof long[] longs) {
      Arrays.fill((long[]) target, to, to + count, longs[from]);
    } else if (source instanceof byte[] bytes) {
      Arrays.fill((byte[]) target, to, to + count, bytes[from]);
    } else {
      Arrays.fill((String[]) target, to, to + count, ((String[]) source)[from]);
    }
  }

  /** Sets a contiguous run to zeros, or to empty strings. */
  public static void clear(Object array, int from, int count) {
    int to = from + count;
    if (array instanceof float[] floats) {
      Arrays.fill(floats, from, to, 0);
    } else if (array instanceof Region region) {
      region.map(
          Op.FILL,
          0,
          0,
          ArrayKernels.Repeats.NEITHER,
          1,
          count,
          region,
          from,
          0,
          region,
          from,
          0,
          from,
          0);
    } else if (array instanceof double[] doubles) {
      Arrays.fill(doubles, from, to, 0);
    } else if (array instanceof long[] longs) {
      Arrays.fill(longs, from, to, 0);
    } else if (array instanceof byte[] bytes) {
      Arrays.fill(bytes, from, to, (byte) 0);
    } else {
      Arrays.fill((String[]) array, from, to, "");
    }
  }

  /** Adds evenly spaced floats or doubles to as many others. */
  public static void add(
      Object source, int from, int sourceStep, Object target, int to, int targetStep, int count) {
    if (target instanceof Region region) {
      boolean contiguous = sourceStep == 1 && targetStep == 1 && count > 0;
      region.map(
          Op.ADD,
          0,
          0,
          ArrayKernels.Repeats.NEITHER,
          contiguous ? 1 : count,
          contiguous ? count : 1,
          region,
          to,
          targetStep,
          source,
          from,
          sourceStep,
          to,
          targetStep);
    } else if (source instanceof float[] floats) {
      float[] result = (float[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i * targetStep] += floats[from + i * sourceStep];
      }
    } else {
      double[] doubles = (double[]) source;
      double[] result = (double[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i * targetStep] += doubles[from + i * sourceStep];
      }
    }
  }
}
