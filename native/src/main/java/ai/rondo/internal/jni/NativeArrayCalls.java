package ai.rondo.internal.jni;

import static ai.rondo.internal.jni.Ranges.CALL_ELEMENTS;

import ai.rondo.internal.kernel.scalar.FloatArrayKernels;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks the calls of arrays.c, and cuts long runs into short calls. */
abstract class NativeArrayCalls extends FloatArrayKernels {
  /** The functions of one element and up to two numbers, in the order that C has. */
  enum Unary {
    AFFINE,
    DIVIDE_BY,
    LEAK,
    CLAMP,
    ABS,
    FLUSH,
    HARD_SWISH,
    SQRT,
    SIGMOID,
    TANH,
    EXP,
    LOG
  }

  /** The functions of two elements and up to one number, in the order that C has. */
  enum Binary {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    RECTIFY,
    MAXIMUM,
    MINIMUM,
    ADD_SCALED
  }

  /** The floats in the widest vector of any variant. */
  static final int WIDEST_VECTOR = 16;

  /** The side of the squares in which C transposes. */
  static final int QUAD = 4;

  /** The side of the squares that one call transposes. */
  private static final int SQUARE = 512;

  @SuppressWarnings("EnumOrdinal")
  static void unary(Unary kind, double p, double q, float[] x, int xAt, float[] y, int yAt, int n) {
    Objects.checkFromIndexSize(xAt, n, x.length);
    Objects.checkFromIndexSize(yAt, n, y.length);
    for (int i = 0, some; i < n; i += some) {
      some = Math.min(CALL_ELEMENTS, n - i);
      unary(kind.ordinal(), (float) p, (float) q, unless(x, y), xAt + i, y, yAt + i, some);
    }
  }

  private static native void unary(
      int kind, float p, float q, float @Nullable [] x, int xAt, float[] y, int yAt, int n);

  @SuppressWarnings("EnumOrdinal")
  static void binary(
      Binary kind, double p, float[] a, int aAt, float[] b, int bAt, float[] y, int yAt, int n) {
    Objects.checkFromIndexSize(aAt, n, a.length);
    Objects.checkFromIndexSize(bAt, n, b.length);
    Objects.checkFromIndexSize(yAt, n, y.length);
    for (int i = 0, some; i < n; i += some) {
      some = Math.min(CALL_ELEMENTS, n - i);
      binary(
          kind.ordinal(),
          (float) p,
          unless(a, y),
          aAt + i,
          unless(b, y),
          bAt + i,
          y,
          yAt + i,
          some);
    }
  }

  private static native void binary(
      int kind,
      float p,
      float @Nullable [] a,
      int aAt,
      float @Nullable [] b,
      int bAt,
      float[] y,
      int yAt,
      int n);

  static void polynomial(double[] c, float[] x, int xAt, float[] y, int yAt, int n) {
    Objects.checkIndex(0, c.length);
    Objects.checkFromIndexSize(xAt, n, x.length);
    Objects.checkFromIndexSize(yAt, n, y.length);
    for (int i = 0, some; i < n; i += some) {
      some = Math.min(CALL_ELEMENTS, n - i);
      polynomial(c, c.length, unless(x, y), xAt + i, y, yAt + i, some);
    }
  }

  private static native void polynomial(
      double[] c, int terms, float @Nullable [] x, int xAt, float[] y, int yAt, int n);

  /** Returns Σ a ⊙ b, where a null b stands for ones. */
  static double products(float[] a, int aAt, float @Nullable [] b, int bAt, int n) {
    Objects.checkFromIndexSize(aAt, n, a.length);
    Objects.checkFromIndexSize(bAt, n, b == null ? n : b.length);
    double sum = 0;
    for (int i = 0, some; i < n; i += some) {
      some = Math.min(CALL_ELEMENTS, n - i);
      sum += total(a, aAt + i, b, bAt + i, some);
    }
    return sum;
  }

  private static native double total(float[] a, int aAt, float @Nullable [] b, int bAt, int n);

  /** Returns the largest of at least {@link #WIDEST_VECTOR} elements. The last call may overlap. */
  static float greatestOf(float[] x, int xAt, int n) {
    Objects.checkFromIndexSize(xAt, n, x.length);
    Objects.checkFromIndexSize(0, WIDEST_VECTOR, n);
    int some = Math.min(CALL_ELEMENTS, n);
    float greatest = greatest(x, xAt + n - some, some);
    for (int i = 0; i < n - some; i += some) {
      greatest = Math.max(greatest, greatest(x, xAt + i, some));
    }
    return greatest;
  }

  private static native float greatest(float[] x, int xAt, int n);

  /** Transposes at least {@link #QUAD} rows and columns. The last squares may overlap others. */
  static void swap(
      int rows, int columns, float[] x, int xAt, int xStride, float[] y, int yAt, int yStride) {
    Ranges.checkMatrix(x.length, xAt, rows, xStride, columns, 1);
    Ranges.checkMatrix(y.length, yAt, columns, yStride, rows, 1);
    Objects.checkFromIndexSize(0, QUAD, Math.min(rows, columns));
    for (long row = 0; row < rows; row += SQUARE) {
      int i = (int) Math.min(row, rows - QUAD);
      for (long column = 0; column < columns; column += SQUARE) {
        int j = (int) Math.min(column, columns - QUAD);
        swapAxes(
            Math.min(SQUARE, rows - i),
            Math.min(SQUARE, columns - j),
            x,
            xAt + i * xStride + j,
            xStride,
            y,
            yAt + j * yStride + i,
            yStride);
      }
    }
  }

  private static native void swapAxes(
      int rows, int columns, float[] x, int xAt, int xStride, float[] y, int yAt, int yStride);

  /** Returns an operand, or null if it is the result's array, which C then pins only once. */
  @SuppressWarnings("ReferenceEquality")
  static float @Nullable [] unless(float[] operand, float[] result) {
    return operand == result ? null : operand;
  }
}
