package ai.rondo.internal.kernel;

import ai.rondo.internal.kernel.scalar.FloatArrayKernels;
import ai.rondo.internal.tensor.Storage;

/**
 * Element-wise arithmetic and folds. The operands of one call are all {@code float[]}, all {@code
 * double[]}, or all {@link Region}s, which the back end computes on. A result may overwrite an
 * operand at the same place. An element's result doesn't depend on where in a run it lies.
 */
public final class ArrayKernels {
  /** Which operand of a binary {@link Op}, if any, is one element that stands for a whole row. */
  public enum Repeats {
    NEITHER,
    FIRST,
    SECOND
  }

  private final FloatArrayKernels floats;

  public ArrayKernels(FloatArrayKernels floats) {
    this.floats = floats;
  }

  public void fill(double value, Object y, int yAt, int n) {
    map(Op.FILL, value, 0, y, yAt, y, yAt, n);
  }

  /** Applies an operation of one operand to a run. */
  public void map(Op op, double p, double q, Object x, int xAt, Object y, int yAt, int n) {
    map(op, p, q, x, xAt, x, xAt, y, yAt, n);
  }

  /** Applies an operation of two operands and no numbers to a run. */
  public void map(Op op, Object a, int aAt, Object b, int bAt, Object y, int yAt, int n) {
    map(op, 0, 0, a, aAt, b, bAt, y, yAt, n);
  }

  /** Applies any operation to a run. One of a single operand takes it as both a and b. */
  public void map(
      Op op, double p, double q, Object a, int aAt, Object b, int bAt, Object y, int yAt, int n) {
    if (y instanceof float[] out) {
      floats.map(op, p, q, (float[]) a, aAt, (float[]) b, bAt, out, yAt, n);
    } else if (y instanceof Region region) {
      region.map(op, p, q, Repeats.NEITHER, 1, n, a, aAt, 0, b, bAt, 0, yAt, 0);
    } else {
      for (int i = 0; i < n; i++) {
        ((double[]) y)[yAt + i] = op.of(p, q, ((double[]) a)[aAt + i], ((double[]) b)[bAt + i]);
      }
    }
  }

  /**
   * Applies an operation to rows of n elements, in their order. Each operand has a distance between
   * its rows, which may be 0. If the first operand repeats, y must not be the second.
   */
  public void mapRows(
      Op op,
      double p,
      double q,
      Repeats repeats,
      int rows,
      int n,
      Object a,
      int aAt,
      int aRow,
      Object b,
      int bAt,
      int bRow,
      Object y,
      int yAt,
      int yRow) {
    if (y instanceof Region region) {
      region.map(op, p, q, repeats, rows, n, a, aAt, aRow, b, bAt, bRow, yAt, yRow);
      return;
    }
    for (int i = 0; i < rows; i++, aAt += aRow, bAt += bRow, yAt += yRow) {
      switch (repeats) {
        case NEITHER -> map(op, p, q, a, aAt, b, bAt, y, yAt, n);
        case FIRST -> withFirst(op, Storage.get(a, aAt), b, bAt, y, yAt, n);
        case SECOND -> withSecond(op, a, aAt, Storage.get(b, bAt), y, yAt, n);
      }
    }
  }

  /** Adding −0 changes no number, not even the sign of a zero. */
  private void withSecond(Op op, Object a, int aAt, double b, Object y, int yAt, int n) {
    switch (op) {
      case ADD -> map(Op.AFFINE, 1, b, a, aAt, y, yAt, n);
      case SUBTRACT -> map(Op.AFFINE, 1, -b, a, aAt, y, yAt, n);
      case MULTIPLY -> map(Op.AFFINE, b, -0.0, a, aAt, y, yAt, n);
      case DIVIDE -> map(Op.DIVIDE_BY, b, 0, a, aAt, y, yAt, n);
      case RECTIFY -> map(Op.LEAK, b, 0, a, aAt, y, yAt, n);
      case MAXIMUM, MINIMUM -> {
        double low = op == Op.MAXIMUM || Double.isNaN(b) ? b : Double.NEGATIVE_INFINITY;
        double high = op == Op.MINIMUM ? b : Double.POSITIVE_INFINITY;
        map(Double.isNaN(b) ? Op.FILL : Op.CLAMP, low, high, a, aAt, y, yAt, n);
      }
      default -> throw new IllegalArgumentException(op + " takes no repeated operand");
    }
  }

  private void withFirst(Op op, double a, Object b, int bAt, Object y, int yAt, int n) {
    switch (op) {
      case SUBTRACT -> map(Op.AFFINE, -1, a, b, bAt, y, yAt, n);
      case DIVIDE, RECTIFY -> {
        fill(a, y, yAt, n);
        map(op, y, yAt, b, bAt, y, yAt, n);
      }
      default -> withSecond(op, b, bAt, a, y, yAt, n);
    }
  }

  /** Folds each of some rows of n elements, and writes the results, over a divisor, to a run. */
  public void foldRows(
      Fold fold,
      int divisor,
      int rows,
      int n,
      Object a,
      int aAt,
      int aRow,
      Object b,
      int bAt,
      int bRow,
      Object y,
      int yAt) {
    if (y instanceof Region region) {
      region.fold(fold, divisor, rows, n, a, aAt, aRow, b, bAt, bRow, yAt);
      return;
    }
    for (int i = 0; i < rows; i++) {
      Storage.set(y, yAt + i, fold(fold, a, aAt + i * aRow, b, bAt + i * bRow, n) / divisor);
    }
  }

  /** Folds a run of an array on the heap. For a {@link Fold#DOT} that is the sum of its squares. */
  public double fold(Fold fold, Object x, int xAt, int n) {
    return fold(fold, x, xAt, x, xAt, n);
  }

  private double fold(Fold fold, Object a, int aAt, Object b, int bAt, int n) {
    if (a instanceof float[] x && fold != Fold.SMALLEST) {
      return fold == Fold.DOT
          ? floats.dot(x, aAt, (float[]) b, bAt, n)
          : fold == Fold.SUM ? floats.sum(x, aAt, n) : floats.largest(x, aAt, n);
    }
    double result =
        fold == Fold.LARGEST
            ? Double.NEGATIVE_INFINITY
            : fold == Fold.SMALLEST ? Double.POSITIVE_INFINITY : 0;
    for (int i = 0; i < n; i++) {
      double value = Storage.get(a, aAt + i);
      result =
          switch (fold) {
            case SUM -> result + value;
            case DOT -> result + value * Storage.get(b, bAt + i);
            case LARGEST -> Math.max(result, value);
            case SMALLEST -> Math.min(result, value);
          };
    }
    return result;
  }
}
