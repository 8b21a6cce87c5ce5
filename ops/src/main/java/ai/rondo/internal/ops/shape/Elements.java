package ai.rondo.internal.ops.shape;

import java.util.Arrays;

/** The innermost loops that move elements: the only code here that is written once per storage. */
public final class Elements {
  /** From this length on, a contiguous run is worth the call to {@code System.arraycopy}. */
  static final int LONG_RUN = 8;

  private Elements() {}

  /** Sets the elements from {@code from} up to, but without, {@code to} to zero. */
  public static void clear(Object array, int from, int to) {
    if (array instanceof float[] floats) {
      Arrays.fill(floats, from, to, 0);
    } else if (array instanceof double[] doubles) {
      Arrays.fill(doubles, from, to, 0);
    } else {
      Arrays.fill((long[]) array, from, to, 0);
    }
  }

  /** Repeats one element of the source {@code count} times. */
  static void fill(Object source, int from, Object target, int to, int count) {
    if (source instanceof float[] floats) {
      Arrays.fill((float[]) target, to, to + count, floats[from]);
    } else if (source instanceof double[] doubles) {
      Arrays.fill((double[]) target, to, to + count, doubles[from]);
    } else {
      Arrays.fill((long[]) target, to, to + count, ((long[]) source)[from]);
    }
  }

  /** Copies {@code count} evenly spaced elements. */
  static void copy(
      Object source, int from, int fromStep, Object target, int to, int toStep, int count) {
    if (source instanceof float[] in) {
      float[] out = (float[]) target;
      for (int i = 0; i < count; i++, from += fromStep, to += toStep) {
        out[to] = in[from];
      }
    } else if (source instanceof double[] in) {
      double[] out = (double[]) target;
      for (int i = 0; i < count; i++, from += fromStep, to += toStep) {
        out[to] = in[from];
      }
    } else {
      long[] in = (long[]) source;
      long[] out = (long[]) target;
      for (int i = 0; i < count; i++, from += fromStep, to += toStep) {
        out[to] = in[from];
      }
    }
  }

  /** Copies a contiguous run of any length. */
  static void copy(Object source, int from, Object target, int to, int count) {
    if (count < LONG_RUN) {
      copy(source, from, 1, target, to, 1, count);
    } else if (source instanceof float[] floats) {
      // With both types known, the JVM leaves out its checks of them.
      System.arraycopy(floats, from, (float[]) target, to, count);
    } else {
      System.arraycopy(source, from, target, to, count);
    }
  }
}
