package ai.rondo.internal.kernel.vector;

import ai.rondo.internal.kernel.FloatPanels;
import jdk.incubator.vector.FloatVector;
import org.jspecify.annotations.Nullable;

/** The float product: cuts C into blocks that fit the caches, and those into register tiles. */
public final class VectorMatrixKernels extends FloatPanels {
  private static final int PANEL = Tiles.PANEL;

  private static final boolean HAS_32_REGISTERS =
      Species.LANES >= 16 || "aarch64".equals(System.getProperty("os.arch"));

  /** The depth of a block: its panels stay near the core, and C is seldom loaded and stored. */
  private static final int BLOCK_DEPTH = 256;

  /** The rows of A that stay in the second-level cache while all panels pass by. */
  private static final int BLOCK_ROWS = 144;

  private static final float[] ZEROS = new float[4 * PANEL];

  /** Where the last panel's sums go if C has no room for them; masked stores are slow on 17. */
  private static final ThreadLocal<float[]> EDGE = new ThreadLocal<>();

  public VectorMatrixKernels() {
    super(PANEL);
  }

  @Override
  public void multiply(
      int rows,
      int depth,
      int columns,
      float[] a,
      int aOffset,
      int aStride,
      float[] packed,
      int packedOffset,
      int packedDepth,
      float @Nullable [] start,
      int startOffset,
      int startStride,
      float[] c,
      int cOffset,
      int cStride) {
    float[] s = start == null ? ZEROS : start;
    int sStride = start == null ? 0 : startStride;
    int next = packedDepth * PANEL;
    for (int i = 0; i < rows; i += BLOCK_ROWS) {
      int height = Math.min(BLOCK_ROWS, rows - i);
      int aAt = aOffset + i * aStride;
      int width;
      for (int j = 0; j < columns; j += width) {
        width = stripWidth(height, columns - j);
        int bAt = packedOffset + LEAD + j * packedDepth;
        int sAt = start == null ? 0 : startOffset + i * sStride + j;
        int cAt = cOffset + i * cStride + j;
        if (width < PANEL) {
          edge(
              height, depth, width, a, aAt, aStride, packed, bAt, s, sAt, sStride, c, cAt, cStride);
        } else if (height == 1) {
          row(depth, width, a, aAt, packed, bAt, next, s, sAt, c, cAt);
        } else {
          strip(
              height, depth, width, a, aAt, aStride, packed, bAt, next, s, sAt, sStride, c, cAt,
              cStride);
        }
      }
    }
  }

  @Override
  protected void copyRows(
      float[] b, int from, int depthStride, int depth, int count, float[] panel, int to) {
    if (count < PANEL) {
      super.copyRows(b, from, depthStride, depth, count, panel, to);
      return;
    }
    for (int k = 0; k < depth; k++, from += depthStride, to += PANEL) {
      FloatVector.fromArray(Species.FLOATS, b, from).intoArray(panel, to);
      FloatVector.fromArray(Species.FLOATS, b, from + Species.LANES)
          .intoArray(panel, to + Species.LANES);
    }
  }

  /** Returns the columns to take next: the fewer the rows, the more panels fill the registers. */
  private static int stripWidth(int rows, int columns) {
    if (rows == 1 && columns >= 4 * PANEL) {
      return 4 * PANEL;
    }
    return (rows <= 2 || HAS_32_REGISTERS) && columns >= 2 * PANEL
        ? 2 * PANEL
        : Math.min(PANEL, columns);
  }

  /** Computes the columns of a partial panel by way of a buffer as wide as a whole one. */
  private static void edge(
      int rows,
      int depth,
      int width,
      float[] a,
      int aAt,
      int aStride,
      float[] b,
      int bAt,
      float[] s,
      int sAt,
      int sStride,
      float[] c,
      int cAt,
      int cStride) {
    float[] sums = EDGE.get();
    if (sums == null) {
      sums = new float[(BLOCK_ROWS + 1) * PANEL];
      EDGE.set(sums);
    }
    int startRows = sStride == 0 ? 1 : rows;
    int startAt = sStride == 0 ? BLOCK_ROWS * PANEL : 0;
    for (int i = 0; i < startRows; i++) {
      System.arraycopy(s, sAt + i * sStride, sums, startAt + i * PANEL, width);
    }
    strip(
        rows,
        depth,
        PANEL,
        a,
        aAt,
        aStride,
        b,
        bAt,
        0,
        sums,
        startAt,
        sStride == 0 ? 0 : PANEL,
        sums,
        0,
        PANEL);
    for (int i = 0; i < rows; i++) {
      System.arraycopy(sums, i * PANEL, c, cAt + i * cStride, width);
    }
  }

  /** Computes one or two panels, a block of the depth at a time. Later blocks start from C. */
  private static void strip(
      int rows,
      int depth,
      int width,
      float[] a,
      int aAt,
      int aStride,
      float[] b,
      int bAt,
      int next,
      float[] s,
      int sAt,
      int sStride,
      float[] c,
      int cAt,
      int cStride) {

    int blocks = (depth + BLOCK_DEPTH / 2) / BLOCK_DEPTH;
    int run = blocks <= 1 ? depth : (depth + blocks - 1) / blocks;
    block(rows, run, width, a, aAt, aStride, b, bAt, next, s, sAt, sStride, c, cAt, cStride);
    for (int k = run; k < depth; k += run) {
      block(
          rows,
          Math.min(run, depth - k),
          width,
          a,
          aAt + k,
          aStride,
          b,
          bAt + k * PANEL,
          next,
          c,
          cAt,
          cStride,
          c,
          cAt,
          cStride);
    }
  }

  private static void block(
      int rows,
      int depth,
      int width,
      float[] a,
      int aAt,
      int aStride,
      float[] b,
      int bAt,
      int next,
      float[] s,
      int sAt,
      int sStride,
      float[] c,
      int cAt,
      int cStride) {
    while (rows > 0) {
      int height = tileHeight(rows, width == PANEL ? 6 : 4);
      int last = height - 1;
      if (height == 1) {
        row(depth, width, a, aAt, b, bAt, next, s, sAt, c, cAt);
      } else if (width > PANEL && height == 2) {
        Tiles.twoByFour(depth, a, aAt, aStride, b, bAt, next, s, sAt, sStride, c, cAt, cStride);
      } else if (width > PANEL) {
        Tiles.fourByFour(
            last, depth, a, aAt, aStride, b, bAt, next, s, sAt, sStride, c, cAt, cStride);
      } else if (height > 4) {
        Tiles.sixByTwo(last, depth, a, aAt, aStride, b, bAt, s, sAt, sStride, c, cAt, cStride);
      } else if (height > 2) {
        Tiles.fourByTwo(last, depth, a, aAt, aStride, b, bAt, s, sAt, sStride, c, cAt, cStride);
      } else {
        RowTiles.oneByTwo(depth, a, aAt, b, bAt, s, sAt, c, cAt);
        RowTiles.oneByTwo(depth, a, aAt + aStride, b, bAt, s, sAt + sStride, c, cAt + cStride);
      }
      rows -= height;
      aAt += height * aStride;
      sAt += height * sStride;
      cAt += height * cStride;
    }
  }

  /**
   * Returns the rows to take next. Seven or eight go in two tiles of four, not six and a sliver.
   */
  private static int tileHeight(int rows, int tallest) {
    return rows == 7 || rows == 8 ? 4 : Math.min(rows, tallest);
  }

  private static void row(
      int depth,
      int width,
      float[] a,
      int aAt,
      float[] b,
      int bAt,
      int next,
      float[] s,
      int sAt,
      float[] c,
      int cAt) {
    if (width == 4 * PANEL) {
      RowTiles.oneByEight(depth, a, aAt, b, bAt, next, s, sAt, c, cAt);
    } else if (width == 2 * PANEL) {
      RowTiles.oneByFour(depth, a, aAt, b, bAt, next, s, sAt, c, cAt);
    } else {
      RowTiles.oneByTwo(depth, a, aAt, b, bAt, s, sAt, c, cAt);
    }
  }
}
