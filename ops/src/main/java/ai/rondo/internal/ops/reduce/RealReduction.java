package ai.rondo.internal.ops.reduce;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.kernel.Fold;
import ai.rondo.internal.kernel.Op;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.elementwise.Operand;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;

/**
 * Reduces floats or doubles on the back end's kernels. Long runs along the last axes are folded one
 * by one. Otherwise X is seen as [blocks, n, width], and its rows are combined in their order. The
 * choice depends on which axes are reduced and on n, but not on the other sizes, so neither the
 * batch nor the length of a chunk changes a bit of a result.
 */
public final class RealReduction {
  /** Beyond this many terms, a sum in order would lose precision. */
  private static final int MOST_TERMS = 1024;

  /** Runs shorter than this are not worth a fold, or a call, of their own. */
  private static final int SHORT_RUN = 16;

  private final Call call;
  private final ArrayKernels kernels;
  private final Reduction reduction;
  private final Buffer y;
  private final int n;
  private final List<Step> steps = new ArrayList<>();

  private RealReduction(Call call, ArrayKernels kernels, Reduction reduction, Buffer y, int n) {
    this.call = call;
    this.kernels = kernels;
    this.reduction = reduction;
    this.y = y;
    this.n = n;
  }

  /** Returns whether the kernels can compute a reduction. */
  static boolean suits(Reduction reduction) {
    return reduction != Reduction.PRODUCT && reduction != Reduction.LOG_SUM_EXP;
  }

  public static Step plan(
      Call call, ArrayKernels kernels, Reduction reduction, Buffer x, boolean[] reduced, Buffer y) {
    return y.size() == 0
        ? Step.NONE
        : new RealReduction(call, kernels, reduction, y, x.size() / y.size()).plan(x, reduced);
  }

  private Step plan(Buffer given, boolean[] reduced) {
    Buffer x = reduction == Reduction.L1 ? terms(Op.ABS, given) : given;
    int end = x.rank();
    while (end > 0 && !reduced[end - 1]) {
      end--;
    }
    boolean adjacent = true;
    for (int axis = 1; axis < end; axis++) {
      adjacent &= reduced[axis] || !reduced[axis - 1];
    }
    boolean extreme = reduction == Reduction.MAX || reduction == Reduction.MIN;
    if (adjacent && n > 0 && (extreme || n <= MOST_TERMS) && (end < x.rank() || n < SHORT_RUN)) {
      combineRows(squares() ? terms(Op.MULTIPLY, x) : x, Shapes.size(x.shape(), end, x.rank()));
    } else {
      foldRuns(Operand.withAxesLast(call, x, reduced));
    }
    if (reduction == Reduction.L2 || reduction == Reduction.LOG_SUM) {
      finish(reduction == Reduction.L2 ? Op.SQRT : Op.LOG);
    }
    return Step.inOrder(steps);
  }

  private boolean squares() {
    return reduction == Reduction.SUM_SQUARE || reduction == Reduction.L2;
  }

  private Buffer terms(Op op, Buffer x) {
    Buffer terms = call.scratch(x.type(), x.shape());
    steps.add(() -> kernels.map(op, x.array(), 0, x.array(), 0, terms.array(), 0, x.size()));
    return terms;
  }

  private void finish(Op op) {
    steps.add(() -> kernels.map(op, n, 0, y.array(), 0, y.array(), 0, y.size()));
  }

  private void foldRuns(Operand runs) {
    Fold fold =
        switch (reduction) {
          case MAX -> Fold.LARGEST;
          case MIN -> Fold.SMALLEST;
          default -> squares() ? Fold.DOT : Fold.SUM;
        };
    int divisor = reduction == Reduction.MEAN ? n : 1;
    steps.add(
        () -> {
          Object x = runs.fetch();
          kernels.foldRows(fold, divisor, y.size(), n, x, 0, n, x, 0, n, y.array(), 0);
        });
  }

  private void combineRows(Buffer x, int width) {
    if (width < SHORT_RUN && width < y.size()) {
      // Many narrow blocks are laid side by side, as one wide one.
      Buffer wide = call.scratch(x.type(), n, y.size() / width, width);
      steps.add(
          StridedCopy.packing(wide.shape(), new int[] {width, n * width, 1}).step(x, 0, wide, 0));
      combineRows(wide, y.size());
      return;
    }
    Op op =
        reduction == Reduction.MAX ? Op.MAXIMUM : reduction == Reduction.MIN ? Op.MINIMUM : Op.ADD;
    steps.add(
        () -> {
          Object out = y.array();
          for (int to = 0; to < y.size(); to += width) {
            Runs.copy(x.array(), to * n, out, to, width);
            kernels.mapRows(
                op,
                0,
                0,
                ArrayKernels.Repeats.NEITHER,
                n - 1,
                width,
                out,
                to,
                0,
                x.array(),
                to * n + width,
                width,
                out,
                to,
                0);
          }
        });
    if (reduction == Reduction.MEAN && n > 1) {
      finish(Op.DIVIDE_BY);
    }
  }
}
