package ai.rondo.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * Computes S = (A − a's zero)·(B − b's zeros) + biases in int32 for one thread, without allocating.
 * The result is S itself, or the floats start + S ⊙ (factor · b's scales). Name the operands, then
 * multiply:
 *
 * <pre>
 * multiplier.left(x, 0, depth).quantizedBy(ranges, 0).result(y, 0, columns, 1).multiply(rows, b, terms);
 * </pre>
 *
 * <p>The operands are cleared after each product, so the multiplier keeps none of the caller's
 * arrays alive.
 */
public abstract class ByteMultiplier {
  /** Adding this to a float within ±2²² and taking it away again rounds half to even. */
  public static final float ROUNDER = 0x1.8p23f;

  private static final Object NOTHING = new byte[0];

  // The product under way. A is a byte[], or floats to quantise; C is a long[] or floats.
  protected Object a = NOTHING;
  protected int aAt;
  protected int aStride;
  protected float aScale;
  protected @Nullable DynamicRanges ranges;
  protected int firstRow;

  /** The mask to XOR with A's bytes to make them unsigned: 0x80 or 0. */
  protected int aFlip;

  /** A's zero point, as an unsigned byte. */
  protected int aZero;

  protected @Nullable Object start;
  protected int startAt;
  protected int startStride;
  protected Object c = NOTHING;
  protected int cAt;
  protected int cStride;
  protected float factor;
  protected int rows;
  protected int columns;

  /**
   * Names A, stored row by row: bytes with a {@link #zero}, or floats to be {@link #quantizedBy}.
   */
  public final ByteMultiplier left(Object array, int at, int rowStride) {
    a = array;
    aAt = at;
    aStride = rowStride;
    return this;
  }

  /** Names the zero point of A's bytes, which are signed or not. */
  public final ByteMultiplier zero(boolean signed, int zero) {
    aFlip = signed ? 0x80 : 0;
    aZero = (zero ^ aFlip) & 0xFF;
    return this;
  }

  /**
   * Names the ranges by which A's floats become unsigned bytes, and the number that A's first row
   * has among their rows. Each row's scale then takes the place of the result's.
   */
  public final ByteMultiplier quantizedBy(DynamicRanges rowRanges, int first) {
    ranges = rowRanges;
    firstRow = first;
    return zero(false, 0);
  }

  /** Names what a float result starts from: zero if null, a row if the stride is 0, or C itself. */
  public final ByteMultiplier start(@Nullable Object array, int at, int rowStride) {
    start = array;
    startAt = at;
    startStride = rowStride;
    return this;
  }

  /** Names C for the sums themselves. */
  public final ByteMultiplier result(long[] array, int at, int rowStride) {
    return into(array, at, rowStride);
  }

  /** Names C for the scaled sums. */
  public final ByteMultiplier result(Object array, int at, int rowStride, float scale) {
    factor = scale;
    return into(array, at, rowStride);
  }

  private ByteMultiplier into(Object array, int at, int rowStride) {
    c = array;
    cAt = at;
    cStride = rowStride;
    return this;
  }

  /** Computes so many rows of C. */
  public final void multiply(int rowCount, ByteMatrix b, ColumnTerms terms) {
    try {
      rows = rowCount;
      columns = b.columns();
      if (terms.scalesAt() != b.paddedColumns()) {
        throw new IllegalArgumentException("the columns' terms don't fit B's panels");
      }
      if (rows > 0 && columns > 0) {
        compute(b, terms);
      }
    } finally {
      a = NOTHING;
      c = NOTHING;
      start = null;
      ranges = null;
    }
  }

  /** Computes the product under way. */
  protected abstract void compute(ByteMatrix b, ColumnTerms terms);

  /** Takes on the scale and the zero point of a row, for the next two methods. */
  protected final void enter(int row) {
    if (ranges != null) {
      aScale = ranges.scale(firstRow + row);
      aZero = ranges.zero(firstRow + row);
      factor = aScale;
    }
  }

  /** Returns element (i, k) of A, less its zero point. */
  protected final int centered(int i, int k) {
    int at = aAt + i * aStride + k;
    return a instanceof byte[] bytes
        ? ((bytes[at] ^ aFlip) & 0xFF) - aZero
        : (int) Math.rint(Math.min(Math.max(((float[]) a)[at] / aScale, -aZero), 255 - aZero));
  }

  /** Writes element (i, j) of C, given its sum without the bias. */
  protected final void finish(int i, int j, int sum, ColumnTerms terms) {
    int[] biases = terms.biases();
    int whole = biases == null ? sum : sum + biases[j];
    int at = cAt + i * cStride + j;
    if (c instanceof float[] floats) {
      float scale = factor * terms.floats()[terms.scalesAt() + j];
      floats[at] =
          whole * scale + (start == null ? 0 : ((float[]) start)[startAt + i * startStride + j]);
    } else {
      ((long[]) c)[at] = whole;
    }
  }
}
