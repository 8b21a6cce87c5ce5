package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.ByteMatrix.QUAD;
import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static ai.rondo.internal.kernel.vector.Tiles.PANEL;

import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.function.Supplier;
import jdk.incubator.vector.FloatVector;

/**
 * The Vector API has no dot product of bytes, so this computes in floats, which is exact for a
 * block of the depth whose sums stay below 2²⁴. Blocks are added as integers. B is widened a strip
 * at a time, for the float tiles; one or two rows read its bytes directly.
 */
final class VectorByteMultiplier extends ByteMultiplier {
  /** 255 · 255 · 256 is just below 2²⁴. */
  private static final int EXACT_DEPTH = 256;

  private static final int BLOCK_ROWS = 48;
  private static final int BLOCK_COLUMNS = 1024;
  private static final int STRIP = 128;
  private static final int FEW_ROWS = 2;
  private static final MatrixKernels MATRIX = new VectorMatrixKernels();
  private static final VectorArrayKernels ARRAYS = new VectorArrayKernels();

  private final int blockRows;
  private final int blockColumns;
  private final Supplier<Object> left;
  private final Supplier<Object> sums;
  private final Supplier<Object> totals;
  private final PackedMatrix strip;
  private final Multiplier tiles;

  // The block under way: its first row and column of C, and its size.
  private int top;
  private int side;
  private int height;
  private int width;

  VectorByteMultiplier(int mostRows, int depth, int mostColumns, Scratch scratch) {
    blockRows = Math.max(1, Math.min(BLOCK_ROWS, mostRows));
    blockColumns = roundUp(Math.max(1, Math.min(BLOCK_COLUMNS, mostColumns)), PANEL);
    left = scratch.array(ElementType.FLOAT, blockRows * EXACT_DEPTH);
    sums = scratch.array(ElementType.FLOAT, blockRows * blockColumns);
    totals = scratch.array(ElementType.INT64, blockRows * blockColumns);
    int stripDepth = blockRows <= FEW_ROWS ? 0 : roundUp(Math.min(EXACT_DEPTH, depth), QUAD);
    strip = MATRIX.temporary(stripDepth, Math.min(STRIP, blockColumns), scratch);
    tiles = MATRIX.multiplier(blockRows, STRIP, scratch);
  }

  @Override
  protected void compute(ByteMatrix b, ColumnTerms terms) {
    for (top = 0; top < rows; top += blockRows) {
      height = Math.min(blockRows, rows - top);
      for (side = 0; side < columns; side += blockColumns) {
        width = Math.min(blockColumns, columns - side);
        if (c instanceof float[] y && terms.biases() == null && b.depth() <= EXACT_DEPTH) {
          sumBlock(b, terms, 0);
          rescale(y, terms);
        } else {
          sumAsIntegers(b, terms);
        }
      }
    }
  }

  /** Leaves in {@link #sums} the block's exact sums over the part of the depth from k on. */
  private void sumBlock(ByteMatrix b, ColumnTerms terms, int k) {
    int run = Math.min(EXACT_DEPTH, b.depth() - k);
    int quads = roundUp(run, QUAD);
    float[] x = (float[]) left.get();
    float[] y = (float[]) sums.get();
    for (int i = 0; i < height; i++) {
      enter(top + i);
      center(top + i, k, run, x, i * EXACT_DEPTH);
    }
    int padded = roundUp(width, PANEL);
    for (int j = 0; j < padded; j += STRIP) {
      multiplyStrip(b, k, quads, j, Math.min(STRIP, padded - j));
    }
    for (int i = 0; i < height; i++) {
      double rowSum = ARRAYS.sum(x, i * EXACT_DEPTH, quads);
      int at = i * blockColumns;
      ARRAYS.addScaled((float) -rowSum, terms.floats(), side, y, at, y, at, padded);
    }
  }

  /** Writes part of a row of A as floats, less its zero point, and pads it to a quad. */
  private void center(int row, int from, int run, float[] x, int at) {
    int k =
        a instanceof float[] floats
            ? ByteTiles.quantize(aScale, aZero, floats, aAt + row * aStride + from, x, at, run)
            : 0;
    for (; k < run; k++) {
      x[at + k] = centered(row, from + k);
    }
    Arrays.fill(x, at + run, at + roundUp(run, QUAD), 0);
  }

  private void multiplyStrip(ByteMatrix b, int k, int run, int first, int count) {
    float[] x = (float[]) left.get();
    float[] y = (float[]) sums.get();
    int column = side + first;
    if (height <= FEW_ROWS) {
      for (int j = 0; j < count; j += LANES) {
        for (int i = 0; i < height; i++) {
          ByteTiles.row(
              run,
              x,
              i * EXACT_DEPTH,
              b.bytes(),
              b.indexOf(k, column + j),
              y,
              i * blockColumns + first + j);
        }
      }
      return;
    }
    strip.resize(run, count);
    for (int j = 0; j < count; j += PANEL) {
      ByteTiles.widen(
          run,
          b.bytes(),
          b.indexOf(k, column + j),
          (float[]) strip.array(),
          strip.origin() + strip.indexOf(0, j));
    }
    tiles.left(x, 0, EXACT_DEPTH).result(y, first, blockColumns).multiply(height, strip);
  }

  /** Writes the block of a float C from sums over the whole depth. */
  private void rescale(float[] y, ColumnTerms terms) {
    float[] exact = (float[]) sums.get();
    int scalesAt = terms.scalesAt() + side;
    int whole = width & -LANES;
    for (int i = 0; i < height; i++) {
      enter(top + i);
      int at = cAt + (top + i) * cStride + side;
      int from = startAt + (top + i) * startStride + side;
      for (int j = 0; j < whole; j += LANES) {
        FloatVector scale = FloatVector.fromArray(FLOATS, terms.floats(), scalesAt + j).mul(factor);
        FloatVector product = FloatVector.fromArray(FLOATS, exact, i * blockColumns + j).mul(scale);
        if (start == null) {
          product.add(0f).intoArray(y, at + j);
        } else {
          product
              .add(FloatVector.fromArray(FLOATS, (float[]) start, from + j))
              .intoArray(y, at + j);
        }
      }
      for (int j = whole; j < width; j++) {
        finish(top + i, side + j, (int) exact[i * blockColumns + j], terms);
      }
    }
  }

  private void sumAsIntegers(ByteMatrix b, ColumnTerms terms) {
    float[] exact = (float[]) sums.get();
    long[] total = (long[]) totals.get();
    int size = height * blockColumns;
    Arrays.fill(total, 0, size, 0);
    for (int k = 0; k < b.depth(); k += EXACT_DEPTH) {
      sumBlock(b, terms, k);
      for (int at = 0; at < size; at++) {
        total[at] += (int) exact[at];
      }
    }
    for (int i = 0; i < height; i++) {
      enter(top + i);
      for (int j = 0; j < width; j++) {
        finish(top + i, side + j, (int) total[i * blockColumns + j], terms);
      }
    }
  }

  private static int roundUp(int count, int unit) {
    return (count + unit - 1) & -unit;
  }
}
