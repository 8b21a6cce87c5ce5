package ai.rondo.internal.ops.quantized;

import ai.rondo.internal.kernel.ByteMultiplier;
import ai.rondo.internal.kernel.DynamicRanges;
import ai.rondo.internal.kernel.IntegerKernels;
import ai.rondo.internal.kernel.Workers;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.product.SplitStep;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A quantised product of two broadcast stacks of matrices, a block of rows at a time. */
final class IntegerProduct extends SplitStep {
  private static final int BLOCK_ROWS = 96;

  /**
   * What a product computes with.
   *
   * @param a bytes, or floats to quantise dynamically
   * @param aScales by row of A
   * @param alpha a further scale
   * @param b the weights, with the integer biases that all rows share
   * @param bias floats to add to each row, or null
   * @param rowBiases int32 biases [rows, 1] or [rows, columns], or null
   * @param y int32 sums, scaled sums, or those quantised
   * @param yScales by row of a quantised Y
   */
  record Operands(
      Buffer a,
      Scales aScales,
      float alpha,
      ByteWeights.Bound b,
      @Nullable Buffer bias,
      @Nullable Buffer rowBiases,
      Buffer y,
      Scales yScales) {}

  private final Operands operands;
  private final int depth;
  private final int columns;
  private final int[] batch;
  private final int[] leftStrides;
  private final int[] rightStrides;

  /** The rows of a matrix; all of A's, if they meet one B and share their scales. */
  private final int rows;

  private final int blockRows;
  private final int blocks;
  private final ByteMultiplier[] multipliers;
  private final IntegerKernels kernels;
  private final @Nullable DynamicRanges ranges;
  private final @Nullable Levels levels;

  /** Each task's scaled sums, before they are quantised. */
  private final Buffer unrounded;

  IntegerProduct(
      Call call,
      Workers workers,
      IntegerKernels kernels,
      Operands operands,
      int matrixRows,
      int[] leftBatch,
      int[] rightBatch) {
    // All tasks share one array of biases. If each row has biases of its own, tasks would overwrite
    // each other's, so there is only one task.
    super(
        call,
        workers,
        operands.rowBiases != null ? 0 : (long) operands.y.size() * operands.b.stack.depth());
    this.operands = operands;
    depth = operands.b.stack.depth();
    columns = operands.b.stack.columns();
    boolean byRow =
        operands.aScales.varies() || operands.yScales.varies() || operands.rowBiases != null;
    boolean joined = operands.b.stack.count() == 1 && !byRow;
    batch = joined ? new int[0] : Shapes.broadcast(leftBatch, rightBatch);
    leftStrides = joined ? batch : Shapes.broadcastStrides(leftBatch, batch.length);
    rightStrides = joined ? batch : Shapes.broadcastStrides(rightBatch, batch.length);
    rows = joined ? operands.y.size() / columns : matrixRows;
    blockRows = byRow ? 1 : Math.min(BLOCK_ROWS, ceilDiv(rows, tasks()));
    blocks = ceilDiv(rows, blockRows);
    multipliers = new ByteMultiplier[tasks()];
    for (int task = 0; task < multipliers.length; task++) {
      multipliers[task] = kernels.multiplier(blockRows, depth, columns, call.backEndScratch());
    }
    this.kernels = kernels;
    ranges =
        operands.a.type() == ElementType.FLOAT
            ? DynamicRanges.in(
                call.kernelScratch(), call.lanes(), operands.y.size() / columns / call.lanes())
            : null;
    levels = operands.yScales.zeros().buffer() == null ? null : Levels.of(operands.y.type());
    unrounded = call.scratch(ElementType.FLOAT, levels == null ? 0 : tasks(), blockRows, columns);
  }

  /** Reads what all the blocks of a run share. */
  void refresh() {
    operands.b.refresh();
    if (ranges != null) {
      kernels.widen(
          ranges.clear(),
          operands.a.size() / Math.max(1, depth),
          depth,
          operands.a.array(),
          0,
          depth);
    }
  }

  @Override
  protected int pieces() {
    return Shapes.size(batch) * blocks;
  }

  @Override
  protected void compute(int piece, int task) {
    int matrix = piece / blocks;
    int left = Dimensions.offset(matrix, batch, leftStrides);
    int right = Dimensions.offset(matrix, batch, rightStrides);
    int row = piece % blocks * blockRows;
    int count = Math.min(blockRows, rows - row);
    int at = (matrix * rows + row) * columns;
    int unroundedAt = task * blockRows * columns;
    Buffer y = operands.y;

    ByteMultiplier multiplier =
        multipliers[task].left(operands.a.array(), (left * rows + row) * depth, depth);
    float scale = operands.alpha * operands.aScales.scale(left, row);
    if (ranges != null) {
      multiplier.quantizedBy(ranges, left * rows + row);
    } else {
      multiplier.zero(operands.a.type() == ElementType.INT8, operands.aScales.zero(left, row));
    }
    if (operands.bias != null) {
      multiplier.start(operands.bias.array(), 0, 0);
    }
    if (operands.rowBiases != null) {
      loadBiases(operands.rowBiases, row);
    }
    if (levels != null) {
      multiplier.result(unrounded.floats(), unroundedAt, columns, scale);
    } else if (y.type() == ElementType.INT32) {
      multiplier.result(y.longs(), at, columns);
    } else {
      multiplier.result(y.array(), at, columns, scale);
    }
    multiplier.multiply(count, operands.b.matrix(right), operands.b.terms(right));
    if (levels != null) {
      float yScale = operands.yScales.scale(matrix, row);
      int yZero = operands.yScales.zero(matrix, row);
      levels.quantize(unrounded.floats(), unroundedAt, 1, yScale, yZero, y, at, count * columns);
    }
  }

  private void loadBiases(Buffer source, int row) {
    int[] biases = Objects.requireNonNull(operands.b.terms(0).biases());
    for (int j = 0; j < columns; j++) {
      biases[j] = (int) source.longs()[source.dim(1) == 1 ? row : row * columns + j];
    }
    operands.b.terms(0).publish();
  }
}
