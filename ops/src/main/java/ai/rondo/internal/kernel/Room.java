package ai.rondo.internal.kernel;

import java.util.function.Supplier;

/** A part of an array. The rest of the array may be used by other matrices. */
public record Room(Supplier<Object> source, int offset) {
  /** The floats in a cache line. */
  public static final int LINE = 16;

  /** The floats that, together with an array's header, fill a cache line. */
  public static final int LEAD = LINE - VmOptions.arrayHeaderBytes() / Float.BYTES;

  private static final int HALF_REGION = VmOptions.regionBytes() / Float.BYTES / 2;

  /** Returns the array, which may be another one on the next run. */
  public Object array() {
    return source.get();
  }

  /**
   * Returns the length, at least this one, at which a float array starts on a cache line. G1, the
   * default collector, puts an array of half a heap region or more at the start of a region.
   */
  public static int alignedLength(int length) {
    return Math.max(length, HALF_REGION);
  }
}
