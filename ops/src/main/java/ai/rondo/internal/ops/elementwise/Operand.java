package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.layout.StridedCopy;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * An input in the layout that a plain loop needs. It is the input itself if that already has the
 * layout, and otherwise a copy.
 */
public final class Operand {
  /** Up to this size, a constant's copy is made once and kept. */
  private static final int MAX_KEPT = 4096;

  private final Buffer dense;
  private final Step copy;

  private Operand(Buffer dense, Step copy) {
    this.dense = dense;
    this.copy = copy;
  }

  /** Returns an input repeated to a shape that it broadcasts to. */
  public static Operand expanded(Call call, int input, int[] shape) {
    return expanded(call, call.input(input), call.isFixed(input), shape);
  }

  static Operand expanded(Call call, Buffer source, boolean fixed, int[] shape) {
    int size = Shapes.size(shape);
    if (source.size() == size) {
      return new Operand(source, Step.NONE);
    }
    int rank = Math.max(shape.length, source.rank());
    int[] strides =
        Arrays.copyOfRange(
            Shapes.broadcastStrides(source.shape(), rank), rank - shape.length, rank);
    boolean kept = size <= MAX_KEPT && fixed;
    Buffer dense = kept ? call.retained(source.type(), shape) : call.scratch(source.type(), shape);
    Step copy = StridedCopy.packing(shape, strides).step(source, 0, dense, 0);
    if (kept) {
      copy.run();
    }
    return new Operand(dense, kept ? Step.NONE : copy);
  }

  /** Returns an input with the marked axes moved to the end, in their order. */
  public static Operand withAxesLast(Call call, Buffer source, boolean[] marked) {
    int[] sourceStrides = Shapes.strides(source.shape());
    int[] box = new int[marked.length];
    int[] strides = new int[marked.length];
    int next = 0;
    int lastStride = Integer.MAX_VALUE;
    boolean moved = false;
    for (boolean wanted : new boolean[] {false, true}) {
      for (int axis = 0; axis < marked.length; axis++) {
        if (marked[axis] == wanted) {
          box[next] = source.dim(axis);
          strides[next++] = sourceStrides[axis];
          if (source.dim(axis) > 1) {
            moved |= sourceStrides[axis] > lastStride;
            lastStride = sourceStrides[axis];
          }
        }
      }
    }
    if (!moved) {
      return new Operand(source, Step.NONE);
    }
    Buffer dense = call.scratch(source.type(), box);
    return new Operand(dense, StridedCopy.packing(box, strides).step(source, 0, dense, 0));
  }

  /** Returns the buffer, which must broadcast to the shape of {@code x} without enlarging it. */
  public static Buffer broadcastable(String name, Buffer buffer, Buffer x) {
    boolean fits = buffer.rank() <= x.rank();
    for (int back = 1; fits && back <= buffer.rank(); back++) {
      int size = buffer.dim(buffer.rank() - back);
      fits = size == 1 || size == x.dim(x.rank() - back);
    }
    return buffer.check(name, fits, "a shape that broadcasts to %s", x.shape());
  }

  /**
   * Returns the first axis of x along which a buffer that broadcasts to it has a size other than 1,
   * or else the rank.
   */
  public static int firstVaryingAxis(Buffer buffer, Buffer x) {
    int own = 0;
    while (own < buffer.rank() && buffer.dim(own) == 1) {
      own++;
    }
    return own + x.rank() - buffer.rank();
  }

  /** Returns the shape that all of a node's inputs broadcast to. */
  static int[] commonShape(Call call) {
    int[] shape = {};
    for (Buffer input : InputChecks.variadic(call)) {
      shape = Shapes.broadcast(shape, input.shape());
    }
    return shape;
  }

  /** Returns the elements for this run of the step. */
  public Object fetch() {
    copy.run();
    return dense.array();
  }

  /** Returns the buffer that holds the elements once {@link #step} has run. */
  public Buffer buffer() {
    return dense;
  }

  public Step step() {
    return copy;
  }
}
