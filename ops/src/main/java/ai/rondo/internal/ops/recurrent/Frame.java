package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;

/** Working memory in one array, so that a vector in it is just an {@code int} offset. */
final class Frame {
  /** The spare elements after every area and row, into which padded work may spill. */
  static final int SLACK = 32;

  private static final int LINE = 16;

  private long size;
  private Buffer.Memory memory = new Buffer.Memory();

  /** Sets aside an area, and returns its offset. */
  int reserve(long length) {
    int at = (int) size;
    size = Shapes.dimension(size + withSlack(length));
    return at;
  }

  /** Sets aside a matrix. */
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

  /** Returns an odd number of cache lines, so that rows spread over all the cache's sets. */
  private static long withSlack(long length) {
    return ((length + SLACK + LINE - 1) / LINE | 1) * LINE;
  }
}
