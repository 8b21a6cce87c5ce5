package ai.rondo.internal.ops.random;

/** The SplitMix64 generator, any element of whose sequence can be computed directly. */
public final class SplitMix {
  private SplitMix() {}

  /** Returns element {@code index} of the sequence that starts at a seed. */
  public static long bits(long seed, long index) {
    long bits = seed + (index + 1) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }

  /** Returns that element as a number that is at least 0 and less than 1. */
  public static double uniform(long seed, long index) {
    return (double) (bits(seed, index) >>> 11) * 0x1p-53;
  }

  /** Returns 1 if that number is below a chance and otherwise 0, with no branch to mispredict. */
  public static int isBelow(long seed, long index, double chance) {
    return (int) (Double.doubleToRawLongBits(uniform(seed, index) - chance) >>> 63);
  }
}
