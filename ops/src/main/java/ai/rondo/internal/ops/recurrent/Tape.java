package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.tensor.Shapes;

/**
 * The {@code Saved} tensor [D, T·N, width] between a forward operator and its gradient operator.
 * For each {@link Schedule} position it holds the states before the step, and then the step's sums.
 */
final class Tape {
  private final Operands operands;
  private final Buffer buffer;
  private final int sumsLength;

  /** The distance between positions. */
  final int width;

  Tape(Operands operands, Buffer buffer) {
    this.operands = operands;
    this.buffer = buffer;
    this.sumsLength = operands.layer.kind.sums * operands.sizes.hidden;
    this.width = buffer.dim(2);
  }

  static int[] shape(Operands operands) {
    Kind kind = operands.layer.kind;
    Sizes sizes = operands.sizes;
    return new int[] {
      operands.layer.directions,
      Shapes.dimension((long) sizes.steps * sizes.batch),
      Shapes.dimension(sizes.output + (kind.states().length - 1L + kind.sums) * sizes.hidden)
    };
  }

  Object array() {
    return buffer.array();
  }

  /** Returns where a position starts, which is with its hidden state. */
  int at(int direction, int position) {
    return (direction * buffer.dim(1) + position) * width;
  }

  /** Zeroes the room that padding leaves over. */
  void clearUnused() {
    int used = operands.schedule.positions();
    for (int direction = 0; direction < buffer.dim(0); direction++) {
      operands.arrays.fill(0, array(), at(direction, used), (buffer.dim(1) - used) * width);
    }
  }

  void save(Track track, int step, int rows, Rows states, Rows sums) {
    int at = at(track.direction, operands.schedule.position(step) + track.firstRank);
    for (State state : track.carried) {
      track.frame.store(
          rows,
          states.at(0) + track.offsetOf(state),
          states.stride,
          buffer,
          at,
          width,
          track.sizeOf(state));
      at += track.sizeOf(state);
    }
    track.frame.store(rows, sums.at(0), sums.stride, buffer, at, width, sumsLength);
  }

  void restore(Track track, int step, int rows, Rows states, Rows sums) {
    int at = at(track.direction, operands.schedule.position(step) + track.firstRank);
    for (State state : track.carried) {
      track.frame.load(
          rows,
          states.at(0) + track.offsetOf(state),
          states.stride,
          buffer,
          at,
          width,
          track.sizeOf(state));
      at += track.sizeOf(state);
    }
    track.frame.load(rows, sums.at(0), sums.stride, buffer, at, width, sumsLength);
  }
}
