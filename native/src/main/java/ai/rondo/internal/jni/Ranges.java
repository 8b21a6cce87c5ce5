package ai.rondo.internal.jni;

import java.util.Objects;

/** The checks that stand between a wrong index and a crash of the JVM. C checks nothing. */
final class Ranges {
  /** The multiply-adds that one call may take: about a millisecond. */
  static final int CALL_WORK = 1 << 25;

  /** The elements that one call of an element-wise loop or a copy may take: about a millisecond. */
  static final int CALL_ELEMENTS = 1 << 19;

  private Ranges() {}

  /** Throws unless an array of this length has {@code count} elements from {@code at} on. */
  static void checkRun(long length, long at, long count) {
    Objects.checkFromIndexSize(at, count, length);
  }

  /**
   * Throws unless an array of this length has all the elements {@code at + i * rowStride + j *
   * columnStride} of a matrix. Strides may be negative.
   */
  static void checkMatrix(
      long length, long at, int rows, int rowStride, int columns, int columnStride) {
    if (rows < 0 || columns < 0) {
      throw new IndexOutOfBoundsException("a matrix of " + rows + " by " + columns);
    }
    if (rows > 0 && columns > 0) {
      long down = (rows - 1L) * rowStride;
      long across = (columns - 1L) * columnStride;
      Objects.checkIndex(at + Math.min(0, down) + Math.min(0, across), length);
      Objects.checkIndex(at + Math.max(0, down) + Math.max(0, across), length);
    }
  }

  /** Throws unless a run is whole vectors, as some kernels have no loop for the rest. */
  static void checkWholeVectors(int n, int lanes) {
    if (n < 0 || n % lanes != 0) {
      throw new IndexOutOfBoundsException("a run of " + n + " is not whole vectors of " + lanes);
    }
  }
}
