package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;

/** Cuts a product into blocks that fit the caches and make short commands, for product.c. */
final class NativeMultiplier extends Multiplier {
  /** The rows of A that stay in the second-level cache while all panels pass by. */
  private static final int BLOCK_ROWS = 132;

  /** The greatest depth of a block: its strip of B stays near the core, and C is seldom reread. */
  private static final int BLOCK_DEPTH = 512;

  /** With the two above, this makes a block about {@link Tape#CALL_WORK}. */
  private static final int BLOCK_COLUMNS = 512;

  /** A B with this many elements or more doesn't fit in a core's own caches. */
  private static final int DISTANT = 3 << 17;

  /** With more rows than this, the wait for such a large B is a small part of the time. */
  private static final int MOST_WAITING_ROWS = 64;

  @Override
  protected void compute(PackedMatrix b, int index) {
    NativePanels panels = (NativePanels) b;
    if (panels.format.isInteger() && aDepthStride != 1) {
      throw new IllegalArgumentException("a product in integers takes A row by row");
    }
    // Integers are quicker, and each block rounds its rows of A anew, so their blocks are wider.
    int widest = panels.format.isInteger() ? 4 * BLOCK_COLUMNS : BLOCK_COLUMNS;
    int deepest = BLOCK_DEPTH / panels.band() * panels.band();
    for (int i = 0; i < rows; i += BLOCK_ROWS) {
      for (int done = 0; done < columns; done += widest) {
        int j = rightToLeft ? ((columns - 1) & -widest) - done : done;
        int k = 0;
        do {
          int run = Math.min(deepest - (firstDepth + k) % deepest, depth - k);
          block(panels, i, k, run, j, Math.min(widest, columns - j));
          k += run;
        } while (k < depth);
      }
    }
  }

  /** Writes the block at row i, depth k and column j. Later blocks of the depth start from C. */
  private void block(NativePanels b, long i, int k, int run, int j, int width) {
    int height = (int) Math.min(BLOCK_ROWS, rows - i);
    long at = cAt + i * cStride + j;
    int startRow = k == 0 ? startRowStride : cStride;
    Tape tape = NativeRegion.begin(c, Tape.Kind.PRODUCT).put(height).put(run).put(width);
    tape.matrix(
            a,
            aAt + i * aRowStride + (long) k * aDepthStride,
            height,
            aRowStride,
            run,
            aDepthStride)
        .put(aRowStride)
        .put(aDepthStride);
    b.writeTo(tape, firstDepth + k, firstColumn + j)
        .matrix(
            k == 0 ? start : c,
            k == 0 ? startAt + i * startRow + j : at,
            height,
            startRow,
            width,
            1)
        .put(startRow)
        .matrix(c, at, height, cStride, width, 1)
        .put(cStride)
        .put(rows <= MOST_WAITING_ROWS && (long) b.depth() * b.columns() >= DISTANT)
        .put(rightToLeft)
        // A product of few rows takes as long as one of four, since it waits for B.
        .end((long) Math.max(height, 4) * run * width);
  }
}
