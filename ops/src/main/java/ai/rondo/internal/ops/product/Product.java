package ai.rondo.internal.ops.product;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Formula;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * C = start + A·B over broadcast stacks, cut into blocks of C. Unless B was packed at load, each
 * block packs the columns that it needs.
 */
public final class Product extends SplitStep {
  /**
   * What a Gemm may add to the plain product.
   *
   * @param packed B's matrices, if they were packed at load
   * @param start what the sums start from: a row as long as C's if the stride is 0, or else a
   *     matrix like C
   * @param startStride the distance between the rows of the start
   * @param epilogue an activation for the sums
   */
  record Extras(
      @Nullable List<PackedMatrix> packed,
      @Nullable Buffer start,
      int startStride,
      Formula epilogue) {
    static final Extras NONE = new Extras(null, null, 0, Formula.NONE);
  }

  /** The size of the part of B to pack at a time, so that it stays cached. */
  private static final int BLOCK_ELEMENTS = 1 << 17;

  /** The most multiply-adds between checks for cancellation: some milliseconds. */
  private static final long PIECE_WORK = 1L << 28;

  /** Blocks are multiples of this many columns, which whole tiles cover at every vector width. */
  private static final int COLUMN_UNIT = 64;

  private final Matrices a;
  private final Matrices b;
  private final @Nullable List<PackedMatrix> packed;
  private final Extras extras;
  private final ArrayKernels arrays;
  private final Buffer c;
  private final int[] batch;
  private final int[] aStrides;
  private final int[] bStrides;
  private final int rows;
  private final int blockRows;
  private final int blockColumns;
  private final int rowBlocks;
  private final int columnBlocks;
  private final int pieces;

  // By task.
  private final Multiplier[] multipliers;
  private final PackedMatrix[] blocks;

  private Product(Call call, Backend backend, Matrices a, Matrices b, Extras extras, Buffer c) {
    super(call, backend.workers(), flops(a, c));
    this.a = a;
    this.b = b;
    this.packed = extras.packed;
    this.extras = extras;
    this.arrays = backend.arrays();
    this.c = c;
    // Against a single B, the whole stack of A is one tall matrix.
    boolean tall = b.count() == 1 && !a.transposed();
    rows = tall ? c.size() / b.columns() : a.rows();
    batch = tall ? new int[0] : Shapes.broadcast(a.batch(), b.batch());
    aStrides = tall ? batch : Shapes.broadcastStrides(a.batch(), batch.length);
    bStrides = tall ? batch : Shapes.broadcastStrides(b.batch(), batch.length);

    int depth = Math.max(1, b.rows());
    int parts = ceilDiv(tasks(), Shapes.size(batch));
    int units = ceilDiv(b.columns(), COLUMN_UNIT);
    boolean byRows =
        (rows >= 16 * parts && (packed != null || rows > b.columns())) || units < parts;
    int blockUnits =
        Math.min(
            ceilDiv(units, byRows ? 1 : parts),
            packed != null ? units : 1 + BLOCK_ELEMENTS / COLUMN_UNIT / depth);
    blockColumns = Math.min(b.columns(), blockUnits * COLUMN_UNIT);
    blockRows =
        (int)
            Math.min(
                ceilDiv(rows, byRows ? parts : 1), Math.max(96, PIECE_WORK / depth / blockColumns));
    rowBlocks = ceilDiv(rows, blockRows);
    columnBlocks = ceilDiv(b.columns(), blockColumns);
    pieces = Shapes.size(batch) * rowBlocks * columnBlocks;
    MatrixKernels kernels = backend.matrix(c.type());
    multipliers = new Multiplier[tasks()];
    blocks = new PackedMatrix[packed != null ? 0 : tasks()];
    Arrays.setAll(
        multipliers, task -> kernels.multiplier(blockRows, blockColumns, call.kernelScratch()));
    Arrays.setAll(blocks, task -> kernels.temporary(b.rows(), blockColumns, call.kernelScratch()));
  }

  /**
   * Plans C = A·B over broadcast stacks of matrices, and reports its work. Either operand may be
   * stored with its last two axes swapped. The caller has checked the shapes.
   */
  public static Step plan(
      Call call, Backend backend, Buffer a, boolean swapsA, Buffer b, boolean swapsB, Buffer c) {
    Matrices left = Matrices.of(a, swapsA);
    call.flops(flops(left, c));
    return plan(call, backend, left, Matrices.of(b, swapsB), Extras.NONE, c);
  }

  /** Plans a product whose shapes have been checked. */
  static Step plan(Call call, Backend backend, Matrices a, Matrices b, Extras extras, Buffer c) {
    return c.size() == 0 ? Step.NONE : new Product(call, backend, a, b, extras, c);
  }

  static long flops(Matrices a, Buffer c) {
    return 2L * c.size() * a.columns();
  }

  @Override
  protected int pieces() {
    return pieces;
  }

  @Override
  protected void compute(int piece, int task) {
    int columns = b.columns();
    int index = piece / columnBlocks / rowBlocks;
    int row = piece / columnBlocks % rowBlocks * blockRows;
    int column = piece % columnBlocks * blockColumns;
    int width = Math.min(blockColumns, columns - column);
    int bIndex = Dimensions.offset(index, batch, bStrides);
    PackedMatrix right = packed != null ? packed.get(bIndex) : blocks[task].resize(b.rows(), width);
    if (packed == null) {
      b.pack(bIndex, column, right);
    }
    int cRow = index * rows + row;
    int height = Math.min(blockRows, rows - row);
    Multiplier multiplier = multipliers[task];
    if (extras.start != null) {
      multiplier.start(
          extras.start.array(), cRow * extras.startStride + column, extras.startStride);
    }
    multiplier
        .left(
            a.buffer().array(),
            a.at(Dimensions.offset(index, batch, aStrides), row, 0),
            a.rowStride(),
            a.columnStride())
        .result(c.array(), cRow * columns + column, columns)
        .columnRange(packed != null ? column : 0, width)
        .multiply(height, right);
    extras.epilogue.applyInPlace(
        arrays, c.array(), cRow * columns + column, height, columns, width);
  }
}
