package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;

/** Working memory in one array, so that a vector in it is just an {@code int} offset. */
final class Frame {
  /** The widest vector, in elements. Every area has that much slack, so kernels need no tails. */
  private static final int SLACK = 16;

  private long size;
  private Buffer.Memory memory = new Buffer.Memory();

  /** Sets aside an area, and returns its offset. */
  int reserve(long length) {
    int at = (int) size;
    size = Shapes.dimension(size + withSlack(length));
    return at;
  }

  /** Sets aside a matrix. The slack also keeps its rows from competing for a cache set. */
  Rows reserve(long rows, long columns) {
    int stride = Shapes.dimension(withSlack(columns));
    return new Rows(this, reserve((long) Shapes.dimension(rows) * stride), stride);
  }

  /** Takes the memory for all that has been reserved. It holds leftovers at the start of a run. */
  void allocate(Call call, ElementType type) {
    memory = call.scratch(type, (int) size).memory();
  }

  Object array() {
    return memory.array;
  }

  /** Rounds up to a multiple. */
  static int roundUp(int length, int multiple) {
    return Shapes.dimension((length + multiple - 1L) / multiple * multiple);
  }

  private static long withSlack(long length) {
    return (length + 2 * SLACK - 1) / SLACK * SLACK;
  }
}
