package ai.rondo.internal.kernel;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Computes C = start + A·B for one thread, without allocating. Name the operands, then multiply:
 *
 * <pre>
 * multiplier.left(x, 0, depth).start(bias, 0, 0).result(y, 0, columns).multiply(rows, weights);
 * </pre>
 *
 * <p>The operands are cleared after each product, so the multiplier keeps none of the caller's
 * arrays alive.
 */
public abstract class Multiplier {
  private static final Object NOTHING = new float[0];
  private static final int WHOLE = -1;

  // The product under way. Element (i, k) of A is a[aAt + i * aRowStride + k * aDepthStride].
  protected Object a = NOTHING;
  protected int aAt;
  protected int aRowStride;
  protected int aDepthStride;
  protected @Nullable Object start;
  protected int startAt;
  protected int startRowStride;
  protected Object c = NOTHING;
  protected int cAt;
  protected int cStride;

  protected boolean rightToLeft;
  protected int rows;
  protected int depth = WHOLE;
  protected int columns = WHOLE;
  protected int firstDepth;
  protected int firstColumn;

  /** Names A, stored row by row. */
  public final Multiplier left(Object array, int at, int rowStride) {
    return left(array, at, rowStride, 1);
  }

  /** Names A, whose element (i, k) is {@code array[at + i * rowStride + k * depthStride]}. */
  public final Multiplier left(Object array, int at, int rowStride, int depthStride) {
    a = array;
    aAt = at;
    aRowStride = rowStride;
    aDepthStride = depthStride;
    return this;
  }

  /** Names what the sums start from: zero if null, a bias row if the stride is 0, or C itself. */
  public final Multiplier start(@Nullable Object array, int at, int rowStride) {
    start = array;
    startAt = at;
    startRowStride = rowStride;
    return this;
  }

  /** Names C, stored row by row. */
  public final Multiplier result(Object array, int at, int rowStride) {
    c = array;
    cAt = at;
    cStride = rowStride;
    return this;
  }

  /** Takes only some consecutive rows of B, against as many columns of A. */
  public final Multiplier depthRange(int first, int count) {
    firstDepth = first;
    depth = count;
    return this;
  }

  /**
   * Takes only some consecutive columns of B, which give as many columns of C. The range starts at
   * a multiple of the {@link MatrixKernels#columnUnit}, and may run on to the next one past B's
   * end.
   */
  public final Multiplier columnRange(int first, int count) {
    firstColumn = first;
    columns = count;
    return this;
  }

  /**
   * Hints that the columns be taken from the last to the first, which changes no result. A product
   * that is repeated in alternate orders starts on the part of B that is still in the cache.
   */
  public final Multiplier rightToLeft(boolean reversed) {
    rightToLeft = reversed;
    return this;
  }

  /** Computes so many rows of C. */
  public final void multiply(int rowCount, PackedMatrix b) {
    try {

      rows = rowCount;
      depth = depth == WHOLE ? b.depth() : depth;
      columns = columns == WHOLE ? b.columns() : columns;
      Objects.checkFromIndexSize(firstDepth, depth, b.depth());
      Objects.checkFromIndexSize(firstColumn, columns, b.paddedColumns());
      if (rows > 0 && columns > 0) {
        compute(b, b.indexOf(firstDepth, firstColumn));
      }
    } finally {
      a = NOTHING;
      c = NOTHING;
      start = null;

      rightToLeft = false;
      firstDepth = 0;
      firstColumn = 0;
      depth = WHOLE;
      columns = WHOLE;
    }
  }

  /** Computes the product under way, whose part of B starts at an index from the panels' origin. */
  protected abstract void compute(PackedMatrix b, int index);

  /** Writes the start to C. */
  protected final void copyStart() {
    for (int i = 0; i < rows; i++) {
      int from = startAt + i * startRowStride;
      int to = cAt + i * cStride;
      if (start == null) {
        Runs.clear(c, to, columns);
      } else {
        Runs.copy(start, from, 1, c, to, 1, columns);
      }
    }
  }
}
