package ai.rondo.internal.kernel;

/** Moves evenly spaced elements between arrays of any storage. */
public final class Strided {
  private Strided() {}

  /** Copies {@code count} elements. A source step of 0 repeats one element. */
  public static void copy(
      Object source, int from, int sourceStep, Object target, int to, int targetStep, int count) {
    if (sourceStep == 1 && targetStep == 1) {
      System.arraycopy(source, from, target, to, count);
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
    } else {
      long[] longs = (long[]) source;
      long[] result = (long[]) target;
      for (int i = 0; i < count; i++) {
        result[to + i * targetStep] = longs[from + i * sourceStep];
      }
    }
  }
}
