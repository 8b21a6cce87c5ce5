package ai.rondo.internal.ops.reduce;

import ai.rondo.internal.kernel.ArrayKernels;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.tensor.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * Reduces X [blocks, n, width] along its middle axis, without transposing it, taking the elements
 * in order. Whether this is used depends on which axes are reduced and on n, but not on the other
 * sizes, so neither the batch nor the length of a chunk changes a bit of a result.
 */
record OrderedFold(
    Reduction reduction, ArrayKernels<Object> kernels, Buffer x, Buffer y, int n, int width)
    implements Step {
  /** Beyond this many terms, a sum in order would lose precision. */
  private static final int MOST_TERMS = 1024;

  /** Runs shorter than this are not worth a call to a kernel. */
  private static final int SHORT_RUN = 16;

  /** Returns the step for a Y that isn't empty, or null if contiguous runs should be folded. */
  static @Nullable Step plan(
      ArrayKernels<Object> kernels, Reduction reduction, Buffer x, boolean[] reduced, Buffer y) {
    int n = x.size() / y.size();
    int end = x.rank();
    while (end > 0 && !reduced[end - 1]) {
      end--;
    }
    for (int axis = 1; axis < end; axis++) {
      if (reduced[axis - 1] && !reduced[axis]) {
        return null;
      }
    }
    int most =
        switch (reduction) {
          case MAX, MIN -> Integer.MAX_VALUE;
          case SUM, MEAN, SUM_SQUARE, L2 -> MOST_TERMS;
          default -> 0;
        };
    boolean lastAxes = end == x.rank();
    return n == 0 || n > most || (lastAxes && n >= SHORT_RUN)
        ? null
        : new OrderedFold(reduction, kernels, x, y, n, Shapes.size(x.shape(), end, x.rank()));
  }

  @Override
  public void run() {
    ArrayKernels<Object> byRow = kernels.forRunsOf(width);
    Object out = y.array();
    for (int to = 0; to < y.size(); to += width) {
      if (width < SHORT_RUN && x.array() instanceof float[] floats) {
        for (int column = 0; column < width; column++) {
          ((float[]) out)[to + column] = foldColumn(floats, to * n + column);
        }
      } else {
        foldRows(byRow, x.array(), to * n, out, to);
      }
    }
    if (reduction == Reduction.MEAN) {
      kernels.divideBy(n, out, 0, out, 0, y.size());
    } else if (reduction == Reduction.L2) {
      kernels.sqrt(out, 0, out, 0, y.size());
    }
  }

  private void foldRows(ArrayKernels<Object> byRow, Object in, int from, Object out, int to) {
    if (squares()) {
      byRow.multiply(in, from, in, from, out, to, width);
    } else {
      System.arraycopy(in, from, out, to, width);
    }
    for (int i = 1, at = from + width; i < n; i++, at += width) {
      switch (reduction) {
        case MAX -> byRow.maximum(out, to, in, at, out, to, width);
        case MIN -> byRow.minimum(out, to, in, at, out, to, width);
        case SUM_SQUARE, L2 -> byRow.multiplyAdd(in, at, in, at, out, to, out, to, width);
        default -> byRow.add(out, to, in, at, out, to, width);
      }
    }
  }

  /** Gives the same bits as {@link #foldRows}. */
  private float foldColumn(float[] in, int from) {
    float result = squares() ? in[from] * in[from] : in[from];
    for (int i = 1, at = from + width; i < n; i++, at += width) {
      if (reduction == Reduction.MAX) {
        result = Math.max(result, in[at]);
      } else if (reduction == Reduction.MIN) {
        result = Math.min(result, in[at]);
      } else {
        result += squares() ? in[at] * in[at] : in[at];
      }
    }
    return result;
  }

  private boolean squares() {
    return reduction == Reduction.SUM_SQUARE || reduction == Reduction.L2;
  }
}
