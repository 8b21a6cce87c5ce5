package ai.rondo.internal.kernel;

/** Transposes a matrix of any storage, or one in a {@link Region}. */
public final class Transposer {
  private static final int STRIP = 64;

  private Transposer() {}

  /** y[j · yStride + i] = x[i · xStride + j] for rows i and columns j, between different arrays. */
  public static void transpose(
      int rows, int columns, Object x, int xAt, int xStride, Object y, int yAt, int yStride) {
    if (y instanceof Region region) {
      region.copy(1, rows, columns, x, xAt, 0, xStride, 1, yAt, 0, 1, yStride);
    } else if (y instanceof float[] floats) {
      transposeFloats(rows, columns, (float[]) x, xAt, xStride, floats, yAt, yStride);
    } else {
      for (int i = 0; i < rows; i++) {
        Runs.copy(x, xAt + i * xStride, 1, y, yAt + i, yStride, columns);
      }
    }
  }

  /** Moves four rows at a time, through strips of columns whose lines of y stay cached. */
  private static void transposeFloats(
      int rows, int columns, float[] x, int xAt, int xStride, float[] y, int yAt, int yStride) {
    for (int j = 0, width; j < columns; j += width) {
      width = Math.min(STRIP, columns - j);
      int i = 0;
      for (; i < rows - 3; i += 4) {
        transposeFour(width, x, xAt + i * xStride + j, xStride, y, yAt + j * yStride + i, yStride);
      }
      for (; i < rows; i++) {
        for (int k = j; k < j + width; k++) {
          y[yAt + k * yStride + i] = x[xAt + i * xStride + k];
        }
      }
    }
  }

  private static void transposeFour(
      int columns, float[] x, int xAt, int xStride, float[] y, int yAt, int yStride) {
    for (int j = xAt, to = yAt; j < xAt + columns; j++, to += yStride) {
      y[to] = x[j];
      y[to + 1] = x[j + xStride];
      y[to + 2] = x[j + 2 * xStride];
      y[to + 3] = x[j + 3 * xStride];
    }
  }
}
