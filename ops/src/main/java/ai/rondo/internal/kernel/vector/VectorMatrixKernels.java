package ai.rondo.internal.kernel.vector;

import ai.rondo.internal.kernel.FloatPanels;
import jdk.incubator.vector.FloatVector;
import org.jspecify.annotations.Nullable;

/** The float product: cuts C into blocks that fit the caches, and those into register tiles. */
public final class VectorMatrixKernels extends FloatPanels {
  private static final int PANEL = Tiles.PANEL;

  private static final boolean IS_512_BITS = Species.LANES >= 16;

  private static final boolean HAS_32_REGISTERS =
      IS_512_BITS || "aarch64".equals(System.getProperty("os.arch"));

  /** The rows of A that stay in the second-level cache while all panels pass by. */
  private static final int BLOCK_ROWS = 144;

  /** So few rows wait for B to be read, and gain nothing from blocks or from the stage. */
  private static final int FEW_ROWS = 2;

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
    for (int i = 0; i < rows; i += BLOCK_ROWS) {
      int height = Math.min(BLOCK_ROWS, rows - i);
      boolean staged = height > FEW_ROWS;
      int cAt = cOffset + i * cStride;
      int k = 0;
      do {
        int run = staged ? Math.min(Stage.DEPTH, depth - k) : depth;
        int aAt = aOffset + i * aStride + k;
        // Later blocks of the depth start from C.
        block(
            height,
            run,
            columns,
            staged ? Stage.of(a, aAt, aStride, height, run) : a,
            staged ? 0 : aAt,
            staged ? Stage.STRIDE : aStride,
            packed,
            packedOffset + LEAD + k * PANEL,
            packedDepth * PANEL,
            k == 0 ? start : c,
            k == 0 ? startOffset + i * startStride : cAt,
            k == 0 ? startStride : cStride,
            c,
            cAt,
            cStride);
        k += run;
      } while (k < depth);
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

  /** Takes some rows across all the panels. More than a few rows must be on the {@link Stage}. */
  private static void block(
      int rows,
      int depth,
      int columns,
      float[] a,
      int aAt,
      int aStride,
      float[] b,
      int bOffset,
      int next,
      float @Nullable [] start,
      int startOffset,
      int startStride,
      float[] c,
      int cOffset,
      int cStride) {
    float[] s = start == null ? ZEROS : start;
    int sStride = start == null ? 0 : startStride;
    int width;
    for (int j = 0; j < columns; j += width) {
      width = stripWidth(rows, columns - j);
      int bAt = bOffset + j / PANEL * next;
      int sAt = start == null ? 0 : startOffset + j;
      int cAt = cOffset + j;
      if (width < PANEL) {
        edge(rows, depth, width, a, aAt, aStride, b, bAt, s, sAt, sStride, c, cAt, cStride);
      } else if (rows == 1) {
        row(depth, width, a, aAt, b, bAt, next, s, sAt, c, cAt);
      } else {
        strip(rows, depth, width, a, aAt, aStride, b, bAt, next, s, sAt, sStride, c, cAt, cStride);
      }
    }
  }

  /** Returns the columns to take next: the fewer the rows, the more panels fill the registers. */
  private static int stripWidth(int rows, int columns) {
    if (rows == 1 && columns >= 4 * PANEL) {
      return 4 * PANEL;
    }
    return (rows <= FEW_ROWS || HAS_32_REGISTERS) && columns >= 2 * PANEL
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

  /** Computes one or two panels, a tile at a time. */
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
    while (rows > 0) {
      int height = tileHeight(rows, width);
      int last = height - 1;
      if (height == TallTile.ROWS) {
        for (int j = 0; j < width; j += PANEL) {
          TallTile.twelveByTwo(
              depth, a, aAt, b, bAt + j / PANEL * next, s, sAt + j, sStride, c, cAt + j, cStride);
        }
      } else if (height == 1) {
        row(depth, width, a, aAt, b, bAt, next, s, sAt, c, cAt);
      } else if (width > PANEL && height == 2) {
        Tiles.twoByFour(depth, a, aAt, aStride, b, bAt, next, s, sAt, sStride, c, cAt, cStride);
      } else if (width > PANEL) {
        Tiles.fourByFour(last, depth, a, aAt, b, bAt, next, s, sAt, sStride, c, cAt, cStride);
      } else if (height > 4) {
        Tiles.sixByTwo(last, depth, a, aAt, b, bAt, s, sAt, sStride, c, cAt, cStride);
      } else if (height > 2) {
        Tiles.fourByTwo(last, depth, a, aAt, b, bAt, s, sAt, sStride, c, cAt, cStride);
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
  private static int tileHeight(int rows, int width) {
    if (IS_512_BITS && rows >= TallTile.ROWS) {
      return TallTile.ROWS;
    }
    return Math.min(rows, width > PANEL || rows == 7 || rows == 8 ? 4 : 6);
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
