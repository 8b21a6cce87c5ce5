package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.RunContext;
import ai.rondo.internal.operator.Step;
import org.jspecify.annotations.Nullable;

/**
 * A step over the rows of a matrix, a cached block of rows at a time. A subclass writes its
 * equations with the methods here, each of which covers the block under way. They take matrices of
 * the whole size, and <em>statistics</em>, which have one element for each row.
 */
abstract class RowBlocks implements Step {
  private static final int BLOCK = 4096;

  /** The blocks between two checks of the deadline. */
  private static final int CHECK_EVERY = 64;

  final int n;
  private final ArrayKernels kernels;
  private final RunContext context;
  private final int rows;
  private final int blockRows;
  private int first;
  private int count;

  RowBlocks(Call call, ArrayKernels kernels, int rows, int n) {
    this.kernels = kernels;
    this.context = call.context();
    this.rows = rows;
    this.n = n;
    this.blockRows = Math.max(1, BLOCK / Math.max(1, n));
  }

  abstract void compute();

  @Override
  public final void run() {
    for (int block = 1, next = 0; next < rows; block++, next += count) {
      first = next;
      count = Math.min(blockRows, rows - first);
      compute();
      if (block % CHECK_EVERY == 0) {
        context.checkCancelled();
      }
    }
  }

  /** Folds each row of x, or for a dot product its squares, into a statistic. */
  final void fold(Fold fold, int divisor, Buffer x, Buffer statistic) {
    kernels.foldRows(
        fold,
        divisor,
        count,
        n,
        x.array(),
        first * n,
        n,
        x.array(),
        first * n,
        n,
        statistic.array(),
        first);
  }

  /** Combines each row of x with its statistic. */
  final void byRow(Op op, Buffer x, Buffer statistic, Buffer y) {
    kernels.mapRows(
        op,
        0,
        0,
        ArrayKernels.Repeats.SECOND,
        count,
        n,
        x.array(),
        first * n,
        n,
        statistic.array(),
        first,
        1,
        y.array(),
        first * n,
        n);
  }

  /** Combines each row of y with a row of parameters, which are one row or a whole matrix. */
  final void byElement(Op op, Buffer y, Buffer parameters) {
    int stride = parameters.size() == n ? 0 : n;
    kernels.mapRows(
        op,
        0,
        0,
        ArrayKernels.Repeats.NEITHER,
        count,
        n,
        y.array(),
        first * n,
        n,
        parameters.array(),
        first * stride,
        stride,
        y.array(),
        first * n,
        n);
  }

  final void mapMatrix(Op op, Buffer y) {
    kernels.map(op, 0, 0, y.array(), first * n, y.array(), first * n, count * n);
  }

  final void mapStatistic(Op op, double p, double q, Buffer statistic) {
    kernels.map(op, p, q, statistic.array(), first, statistic.array(), first, count);
  }

  /**
   * Writes x less its mean, if that is wanted, over its deviation. The variance is taken in a
   * second pass, so that a large mean costs no precision.
   *
   * @param inverse takes 1 / √(variance + epsilon)
   */
  final void standardize(
      Buffer x, @Nullable Buffer mean, double epsilon, Buffer inverse, Buffer y) {
    Buffer centered = mean == null ? x : y;
    if (mean != null) {
      fold(Fold.SUM, n, x, mean);
      byRow(Op.SUBTRACT, x, mean, y);
    }
    fold(Fold.DOT, n, centered, inverse);
    mapStatistic(Op.AFFINE, 1, epsilon, inverse);
    mapStatistic(Op.SQRT, 0, 0, inverse);
    mapStatistic(Op.RECIPROCAL, 0, 0, inverse);
    byRow(Op.MULTIPLY, centered, inverse, y);
  }
}
