package ai.rondo.internal.ops.recurrent;

/**
 * A movable view of the rows of a row-major matrix in a {@link Frame}. With a stride of 0, every
 * row of the view is the same row.
 */
final class Rows {
  final int stride;
  private final Frame frame;
  private final int origin;
  private int first;

  Rows(Frame frame, int origin, int stride) {
    this.frame = frame;
    this.origin = origin;
    this.stride = stride;
    this.first = origin;
  }

  Object array() {
    return frame.array();
  }

  /** Returns where a row of the window starts. */
  int at(int row) {
    return first + row * stride;
  }

  /** Makes the window start at a row of the matrix. */
  void moveTo(int row) {
    first = origin + row * stride;
  }

  /** Returns another window on the same matrix, for another thread. */
  Rows window() {
    return new Rows(frame, origin, stride);
  }
}
