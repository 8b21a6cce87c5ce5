package ai.rondo.internal.kernel;

/**
 * Memory that a back end owns, off the heap. It stands in the place of a {@code float[]}, and all
 * places in it count floats. A kernel whose result is a region leaves a command with the region's
 * {@link Device}, and its other operands are regions too.
 *
 * <p>This is a class because every kernel tests for it, and Java 17 is slow to find that an object
 * lacks an interface.
 */
public abstract class Region {
  protected Region() {}

  /**
   * Copies so many floats to an array or a {@code FloatBuffer}, or so many 32-bit integers to a
   * {@code long[]}. Like the next three methods, it first has the device {@linkplain Device#flush
   * catch up}.
   */
  public abstract void read(int at, Object array, int to, int count);

  /** Copies so many elements from an array of floats, bytes or ints, or a {@code FloatBuffer}. */
  public abstract void write(int at, Object array, int from, int count);

  public abstract float get(int at);

  public abstract void set(int at, float value);

  /** Does {@link ArrayKernels#mapRows} with this region as y. */
  public abstract void map(
      Op op,
      double p,
      double q,
      ArrayKernels.Repeats repeats,
      int rows,
      int n,
      Object a,
      int aAt,
      int aRow,
      Object b,
      int bAt,
      int bRow,
      int yAt,
      int yRow);

  /** Does {@link ArrayKernels#foldRows} with this region as y. */
  public abstract void fold(
      Fold fold,
      int divisor,
      int rows,
      int n,
      Object a,
      int aAt,
      int aRow,
      Object b,
      int bAt,
      int bRow,
      int yAt);

  /** Copies a box of elements into this region. The strides may be zero or negative. */
  public abstract void copy(
      int planes,
      int rows,
      int columns,
      Object x,
      int xAt,
      int xPlane,
      int xRow,
      int xColumn,
      int yAt,
      int yPlane,
      int yRow,
      int yColumn);

  /** Offers the memory for reuse. The collector frees a region that is merely dropped. */
  public abstract void release();
}
