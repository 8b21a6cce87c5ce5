package ai.rondo.internal.ops.layout;

import ai.rondo.internal.kernel.Runs;
import java.util.Arrays;

/** Fills and copies runs of elements of any storage. */
public final class Elements {
  private Elements() {}

  /**
   * Sets the elements from {@code from} up to, but without, {@code to} to zero, or to empty
   * strings.
   */
  public static void clear(Object array, int from, int to) {
    Runs.clear(array, from, to - from);
  }

  /** Repeats one element of the source {@code count} times. */
  public static void fill(Object source, int from, Object target, int to, int count) {
    if (source instanceof float[] floats) {
      Arrays.fill((float[]) target, to, to + count, floats[from]);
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

  /** Copies a contiguous run. */
  public static void copy(Object source, int from, Object target, int to, int count) {
    Runs.copy(source, from, 1, target, to, 1, count);
  }
}
