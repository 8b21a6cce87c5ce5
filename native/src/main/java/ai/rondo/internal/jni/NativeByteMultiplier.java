package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.ByteMatrix;
import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.ColumnTerms;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Cuts a quantised product into short commands of integers.c. Bytes and integer sums live on the
 * heap, so a block of them passes through working memory.
 */
final class NativeByteMultiplier extends ByteMultiplier {
  /** The most runs that integers.c stages rows as, on any instruction set. */
  private static final int STAGED_RUNS = 48;

  /** The bytes of B that stay in the second-level cache while the rows of a command pass by. */
  private static final int BLOCK_BYTES = 1 << 18;

  private final int width;
  private final int depth;

  /** The words in a row of A's bytes, which is padded to whole vectors. */
  private final int run;

  private final int blockRows;
  private final int blockColumns;

  /** Holds the staged rows, then a block of A's bytes, and then a block of C. */
  private final Supplier<Object> memory;

  private final int leftAt;
  private final int resultAt;

  NativeByteMultiplier(int lanes, int mostRows, int depth, int mostColumns, Scratch scratch) {
    int vectorBytes = Integer.BYTES * lanes;
    this.width = 2 * lanes;
    this.depth = depth;
    run = Shapes.dimension((Math.max(1L, depth) + vectorBytes - 1) / vectorBytes * lanes);
    blockRows = Math.max(1, Math.min(mostRows, Tape.CALL_WORK / BLOCK_BYTES));
    int panels = Math.max(4, BLOCK_BYTES / Integer.BYTES / run / width);
    blockColumns = Math.min(panels, Math.max(0, mostColumns - 1) / width + 1) * width;
    leftAt = Shapes.dimension((long) STAGED_RUNS * run);
    resultAt = Shapes.dimension(leftAt + (long) blockRows * run);
    memory =
        scratch.array(
            ElementType.FLOAT, Shapes.dimension(resultAt + (long) blockRows * blockColumns));
  }

  @Override
  protected void compute(ByteMatrix b, ColumnTerms terms) {
    if (b.width() != width || b.depth() != depth) {
      throw new IllegalArgumentException("B was packed for other kernels, or has another depth");
    }
    Region room = (Region) memory.get();
    for (int j = 0; j < columns; j += blockColumns) {
      for (int i = 0; i < rows; i += blockRows) {
        int height = Math.min(blockRows, rows - i);
        int count = Math.min(blockColumns, columns - j);
        for (int row = 0; a instanceof byte[] && row < height; row++) {
          room.write(leftAt + row * run, a, aAt + (i + row) * aStride, depth);
        }
        block(b, terms, room, i, height, j, count);
        for (int row = 0; !(c instanceof Region) && row < height; row++) {
          room.read(resultAt + row * count, c, cAt + (i + row) * cStride + j, count);
        }
      }
    }
  }

  private void block(
      ByteMatrix b, ColumnTerms terms, Region room, long i, int height, int j, int count) {
    int padded = b.paddedColumns();
    int quads = (depth + ByteMatrix.QUAD - 1) / ByteMatrix.QUAD;
    Region matrix = Objects.requireNonNull(b.region());
    Region columnTerms = Objects.requireNonNull(terms.region());
    Tape tape = NativeRegion.begin(room, Tape.Kind.BYTES).put(height).put(depth).put(count);
    if (a instanceof byte[]) {
      NativeIntegerKernels.write(tape.run(room, leftAt, (long) height * run).put(run), null, 0);
    } else {
      tape.matrix(a, aAt + i * aStride, height, aStride, depth, 1).put(aStride);
      NativeIntegerKernels.write(tape, Objects.requireNonNull(ranges), firstRow + i);
    }
    tape.put(aFlip)
        .put(aZero)
        .run(room, 0, leftAt)
        .put(run)
        .run(matrix, 2L * padded + (long) j * quads, (long) (padded - j) * quads)
        .run(matrix, j, 2L * padded - j)
        .run(columnTerms, j, 3L * padded - j)
        .put(padded)
        .matrix(start, startAt + i * startStride + j, height, startStride, count, 1)
        .put(startStride);
    if (c instanceof Region) {
      tape.matrix(c, cAt + i * cStride + j, height, cStride, count, 1).put(cStride);
    } else {
      tape.run(room, resultAt, (long) height * count).put(count);
    }
    tape.put(c instanceof long[]).putFloat(factor).end((long) Math.max(height, 4) * quads * count);
  }
}
