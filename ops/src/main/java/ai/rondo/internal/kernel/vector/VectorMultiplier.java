package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.LANES;
import static ai.rondo.internal.kernel.vector.Tiles.PANEL;

import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.kernel.scalar.PlainMultiplier;
import ai.rondo.tensor.ElementType;
import java.util.function.Supplier;

/** Cuts C into blocks that fit the caches, those into strips, and those into register tiles. */
final class VectorMultiplier extends PlainMultiplier {
  private static final boolean IS_512_BITS = LANES >= 16;
  private static final boolean HAS_32_REGISTERS =
      IS_512_BITS || "aarch64".equals(System.getProperty("os.arch"));

  /** The rows of A that stay in the second-level cache while all panels pass by. */
  private static final int BLOCK_ROWS = 144;

  /**
   * With this many rows or fewer, reading B takes most of the time, so copying A to the stage gains
   * nothing.
   */
  private static final int FEW_ROWS = 2;

  private static final float[] ZEROS = new float[4 * PANEL];

  /** Holds the {@link Stage}, and after it the sums of a partial panel. */
  private final Supplier<Object> memory;

  private final int blockRows;
  private final int edgeAt;

  // The block under way: its size, where its part of A lies, and the distance between panels.
  private int height;
  private int run;
  private boolean staged;
  private int leftAt;
  private int leftStride;
  private int next;

  VectorMultiplier(int mostRows, Scratch scratch) {
    blockRows = Math.max(1, Math.min(BLOCK_ROWS, mostRows));
    edgeAt = Stage.length(blockRows);
    memory = scratch.array(ElementType.FLOAT, edgeAt + (blockRows + 1) * PANEL);
  }

  @Override
  protected int panel() {
    return PANEL;
  }

  @Override
  protected boolean isFused() {
    return true;
  }

  @Override
  protected void compute(PackedMatrix b, int index) {
    if (!Rehearsals.ofProducts(rows).isOver()) {
      super.compute(b, index);
      return;
    }
    next = b.panelLength();
    for (int i = 0; i < rows; i += blockRows) {
      height = Math.min(blockRows, rows - i);
      staged = height > FEW_ROWS || aDepthStride != 1;
      int k = 0;
      do {
        run = staged ? Math.min(Stage.DEPTH, depth - k) : depth;
        leftAt = aAt + i * aRowStride + k * aDepthStride;
        leftStride = aRowStride;
        if (staged) {
          Stage.fill((float[]) memory.get(), a, leftAt, aRowStride, aDepthStride, height, run);
          leftAt = 0;
          leftStride = Stage.STRIDE;
        }
        block(i, k == 0, (float[]) b.array(), b.origin() + index + k * PANEL);
        k += run;
      } while (k < depth);
    }
  }

  /** Takes the block's rows across all the panels. Later blocks of the depth start from C. */
  private void block(int row, boolean first, float[] b, int bAt) {
    float[] sums = (float[]) c;
    int at = cAt + row * cStride;
    boolean zero = first && start == null;
    float[] s = !first ? sums : start == null ? ZEROS : (float[]) start;
    int sAt = first ? startAt + row * startRowStride : at;
    int sStride = zero ? 0 : first ? startRowStride : cStride;
    int widest = stripWidth(Integer.MAX_VALUE);
    int reversed = rightToLeft ? columns & -widest : 0;
    for (int done = 0, width; done < columns; done += width) {
      width = stripWidth(columns - done);
      int j = done < reversed ? reversed - widest - done : done;
      int from = zero ? 0 : sAt + j;
      if (width < PANEL) {
        edge(width, b, bAt + j / PANEL * next, s, from, sStride, at + j);
      } else {
        strip(width, b, bAt + j / PANEL * next, s, from, sStride, sums, at + j, cStride);
      }
    }
  }

  /** Returns the columns to take next: the fewer the rows, the more panels fill the registers. */
  private int stripWidth(int left) {
    if (height == 1 && left >= 4 * PANEL) {
      return 4 * PANEL;
    }
    return (height <= FEW_ROWS || HAS_32_REGISTERS) && left >= 2 * PANEL
        ? 2 * PANEL
        : Math.min(PANEL, left);
  }

  /**
   * Computes a partial panel as a whole one in working memory, and copies the wanted columns to C.
   * Masked stores would avoid the copy, but they are slow on JDK 17.
   */
  private void edge(int width, float[] b, int bAt, float[] s, int sAt, int sStride, int at) {
    float[] sums = (float[]) memory.get();
    int startRows = sStride == 0 ? 1 : height;
    int from = sStride == 0 ? edgeAt + blockRows * PANEL : edgeAt;
    for (int i = 0; i < startRows; i++) {
      System.arraycopy(s, sAt + i * sStride, sums, from + i * PANEL, width);
    }
    strip(PANEL, b, bAt, sums, from, sStride == 0 ? 0 : PANEL, sums, edgeAt, PANEL);
    for (int i = 0; i < height; i++) {
      System.arraycopy(sums, edgeAt + i * PANEL, c, at + i * cStride, width);
    }
  }

  /** Computes y = s + A·b for whole panels, a tile at a time. */
  private void strip(
      int width, float[] b, int bAt, float[] s, int sAt, int sStride, float[] y, int at, int step) {
    float[] x = (float[]) (staged ? memory.get() : a);
    int xAt = leftAt;
    for (int left = height, tile; left > 0; left -= tile) {
      tile = tileHeight(left, width);
      int last = tile - 1;
      if (tile == 1) {
        RowTiles.row(width, run, x, xAt, b, bAt, next, s, sAt, y, at);
      } else if (tile == TallTile.ROWS) {
        for (int j = 0; j < width; j += PANEL) {
          TallTile.twelveByTwo(
              run, x, xAt, b, bAt + j / PANEL * next, s, sAt + j, sStride, y, at + j, step);
        }
      } else if (width > PANEL && tile == 2) {
        Tiles.twoByFour(run, x, xAt, leftStride, b, bAt, next, s, sAt, sStride, y, at, step);
      } else if (width > PANEL) {
        Tiles.fourByFour(last, run, x, xAt, b, bAt, next, s, sAt, sStride, y, at, step);
      } else if (tile > 4) {
        Tiles.sixByTwo(last, run, x, xAt, b, bAt, s, sAt, sStride, y, at, step);
      } else if (tile > 2) {
        Tiles.fourByTwo(last, run, x, xAt, b, bAt, s, sAt, sStride, y, at, step);
      } else {
        RowTiles.oneByTwo(run, x, xAt, b, bAt, s, sAt, y, at);
        RowTiles.oneByTwo(run, x, xAt + leftStride, b, bAt, s, sAt + sStride, y, at + step);
      }
      xAt += tile * leftStride;
      sAt += tile * sStride;
      at += tile * step;
    }
  }

  /**
   * Returns the rows to take next. Seven or eight go in two tiles of four, since a tile of six
   * would leave a slow one of one or two rows.
   */
  private static int tileHeight(int left, int width) {
    if (IS_512_BITS && left >= TallTile.ROWS) {
      return TallTile.ROWS;
    }
    return Math.min(left, width > PANEL || left == 7 || left == 8 ? 4 : 6);
  }
}
