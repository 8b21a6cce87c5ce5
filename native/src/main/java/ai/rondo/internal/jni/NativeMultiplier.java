package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Rectifier;
import org.jspecify.annotations.Nullable;

/** Cuts a product into blocks that fit the caches and make short calls, for product.c. */
final class NativeMultiplier extends Multiplier {
  /** The rows of A that stay in the second-level cache while all panels pass by. */
  private static final int BLOCK_ROWS = 132;

  /** The greatest depth of a block: its strip of B stays near the core, and C is seldom reread. */
  private static final int BLOCK_DEPTH = 512;

  /** With the two above, this makes a block about {@link Ranges#CALL_WORK}. */
  private static final int BLOCK_COLUMNS = 512;

  /** A B with this many elements or more doesn't fit in a core's own caches. */
  private static final int DISTANT = 3 << 17;

  /** With more rows than this, the wait for such a large B is a small part of the time. */
  private static final int MOST_WAITING_ROWS = 64;

  @Override
  protected void compute(PackedMatrix b, int index) {
    Ranges.checkMatrix(((float[]) a).length, aAt, rows, aRowStride, depth, aDepthStride);
    Ranges.checkMatrix(((float[]) c).length, cAt, rows, cStride, columns, 1);
    if (start != null) {
      Ranges.checkMatrix(((float[]) start).length, startAt, rows, startRowStride, columns, 1);
    }
    NativePanels panels = (NativePanels) b;
    for (int i = 0; i < rows; i += BLOCK_ROWS) {
      for (int done = 0; done < columns; done += BLOCK_COLUMNS) {
        int j = rightToLeft ? ((columns - 1) & -BLOCK_COLUMNS) - done : done;
        int k = 0;
        do {
          block(panels, index + panels.indexOf(k, j), i, k, j);
          k += BLOCK_DEPTH;
        } while (k < depth);
      }
    }
  }

  /** Computes the block at row i, depth k and column j. Later blocks of the depth start from C. */
  private void block(NativePanels b, int index, int i, int k, int j) {
    int at = cAt + i * cStride + j;
    boolean first = k == 0;
    int from = start == null ? -1 : startAt + i * startRowStride + j;
    Rectifier f = depth - k <= BLOCK_DEPTH ? rectifier : null;
    multiply(
        Math.min(BLOCK_ROWS, rows - i),
        Math.min(BLOCK_DEPTH, depth - k),
        Math.min(BLOCK_COLUMNS, columns - j),
        unlessC(a),
        aAt + i * aRowStride + k * aDepthStride,
        aRowStride,
        aDepthStride,
        b.checkedArray(),
        b.origin(),
        index,
        b.panelLength(),
        b.halves,
        rows <= MOST_WAITING_ROWS && (long) b.depth() * b.columns() >= DISTANT,
        rightToLeft,
        first ? unlessC(start) : null,
        first ? from : at,
        first ? startRowStride : cStride,
        (float[]) c,
        at,
        cStride,
        f != null,
        f == null ? 0 : f.slope(),
        f == null ? 0 : f.low(),
        f == null ? 0 : f.high());
  }

  @SuppressWarnings("ReferenceEquality")
  private float @Nullable [] unlessC(@Nullable Object array) {
    return array == c ? null : (float[]) array;
  }

  private static native void multiply(
      int rows,
      int depth,
      int columns,
      float @Nullable [] a,
      int aAt,
      int aRowStride,
      int aDepthStride,
      float[] b,
      int origin,
      int index,
      int panelLength,
      boolean halves,
      boolean distant,
      boolean rightToLeft,
      float @Nullable [] start,
      int startAt,
      int startStride,
      float[] c,
      int cAt,
      int cStride,
      boolean rectifies,
      float slope,
      float low,
      float high);
}
