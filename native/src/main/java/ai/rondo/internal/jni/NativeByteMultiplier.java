package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks a quantised product, and cuts it into short calls of integers.c. */
final class NativeByteMultiplier extends ByteMultiplier {
  /** The most runs that a tile's rows are staged as, on any instruction set. */
  private static final int STAGED_RUNS = 16;

  /** The bytes of B that stay in the second-level cache while the rows of a call pass by. */
  private static final int BLOCK_BYTES = 1 << 18;

  private static final int BLOCK_ROWS = Ranges.CALL_WORK / BLOCK_BYTES;

  private final int width;
  private final int depth;
  private final int run;
  private final int blockColumns;
  private final Supplier<Object> staging;

  NativeByteMultiplier(int lanes, int depth, Scratch scratch) {
    int vectorBytes = Integer.BYTES * lanes;
    this.width = 2 * lanes;
    this.depth = depth;
    run = Shapes.dimension((Math.max(1L, depth) + vectorBytes - 1) / vectorBytes * vectorBytes);
    blockColumns = Math.max(4, BLOCK_BYTES / run / width) * width;
    staging = scratch.array(ElementType.UINT8, Shapes.dimension((long) STAGED_RUNS * run));
  }

  @Override
  protected void compute(ByteMatrix b, ColumnTerms terms) {
    if (b.width() != width || b.depth() != depth) {
      throw new IllegalArgumentException("B was packed for other kernels, or has another depth");
    }
    Ranges.checkMatrix(
        a instanceof byte[] bytes ? bytes.length : ((float[]) a).length,
        aAt,
        rows,
        aStride,
        depth,
        1);
    Ranges.checkMatrix(Storage.length(c), cAt, rows, cStride, columns, 1);
    if (start != null) {
      Ranges.checkMatrix(start.length, startAt, rows, startStride, columns, 1);
    }
    byte[] room = (byte[]) staging.get();
    Ranges.checkRun(room.length, 0, (long) STAGED_RUNS * run);
    for (int j = 0; j < columns; j += blockColumns) {
      for (int i = 0; i < rows; i += BLOCK_ROWS) {
        block(b, terms, room, i, j);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void block(ByteMatrix b, ColumnTerms terms, byte[] room, int i, int j) {
    multiply(
        Math.min(BLOCK_ROWS, rows - i),
        depth,
        j,
        Math.min(blockColumns, columns - j),
        a,
        a instanceof byte[],
        aAt + i * aStride,
        aStride,
        aFlip,
        aZero,
        aScale,
        room,
        run,
        b.bytes(),
        b.indexOf(0, j),
        b.sums(),
        terms.floats(),
        terms.scalesAt(),
        terms.biases(),
        start == c ? null : start,
        start == null ? -1 : startAt + i * startStride + j,
        startStride,
        c,
        c instanceof long[],
        cAt + i * cStride + j,
        cStride,
        factor);
  }

  private static native void multiply(
      int rows,
      int depth,
      int firstColumn,
      int columns,
      Object a,
      boolean aIsBytes,
      int aAt,
      int aStride,
      int flip,
      int zero,
      float scale,
      byte[] staging,
      int run,
      byte[] b,
      int bAt,
      int[] sums,
      float[] terms,
      int scalesAt,
      int @Nullable [] biases,
      float @Nullable [] start,
      int startAt,
      int startStride,
      Object c,
      boolean cIsLongs,
      int cAt,
      int cStride,
      float factor);
}
