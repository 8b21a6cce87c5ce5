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

  /** Writes the block at row i, depth k and column j. Later blocks of the depth start from C. */
  private void block(NativePanels b, int index, long i, long k, int j) {
    int height = (int) Math.min(BLOCK_ROWS, rows - i);
    int run = (int) Math.min(BLOCK_DEPTH, depth - k);
    int width = Math.min(BLOCK_COLUMNS, columns - j);
    long at = cAt + i * cStride + j;
    int startRow = k == 0 ? startRowStride : cStride;
    Tape tape = NativeRegion.begin(c, Tape.Kind.PRODUCT).put(height).put(run).put(width);
    tape.matrix(a, aAt + i * aRowStride + k * aDepthStride, height, aRowStride, run, aDepthStride)
        .put(aRowStride)
        .put(aDepthStride);
    b.writeTo(tape, index)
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
