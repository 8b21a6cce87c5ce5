package ai.rondo.internal.stream;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.plan.Signature;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The frames of one input that a stream has taken and not yet run. A step works on a second set of
 * fields, so nothing changes until {@link #commit}.
 */
final class WaitingFrames {
  /** A recurring chunk leads to at most three lengths of run, if all outputs have one rate. */
  private static final int MOST_SHAPES = 8;

  private static final Object NONE = new float[0];

  private final int axis;

  /** The input without frames, which gives its type and its other sizes. */
  private @Nullable DenseTensor empty;

  private @Nullable DenseTensor nextEmpty;
  private int count;
  private int received;
  private int nextCount;
  private Object frames = NONE;
  private Object nextFrames = NONE;

  /** The tensors in which frames were joined lately, oldest first. */
  private final List<DenseTensor> joined = new ArrayList<>(0);

  WaitingFrames(int axis) {
    this.axis = axis;
  }

  int count() {
    return count;
  }

  /** Returns a chunk without frames, or null before the first step. */
  @Nullable DenseTensor empty() {
    return empty;
  }

  /**
   * Checks a step's chunk. Unless {@link #take} follows, all of it runs at once.
   *
   * @param strict whether the chunk must be like the earlier ones even if no frame is waiting
   */
  void receive(ValueInfo input, Value value, boolean strict) {
    if (!(value instanceof DenseTensor chunk) || chunk.dims().length <= axis) {
      Signature.check(input, value);
      throw new InvalidDataException(
          "input \"%s\" is %s, expected a tensor with time on axis %s"
              .formatted(input.name(), value, axis));
    }
    if (empty != null && isLike(empty, chunk)) {
      nextEmpty = empty;
    } else if (empty != null && (strict || count > 0)) {
      throw new InvalidDataException(
          "input \"%s\" is %s, expected %s but for the length of axis %s, as in the steps before"
              .formatted(input.name(), chunk, empty, axis));
    } else {
      nextEmpty = shaped(chunk, 0);
    }
    received = chunk.dims()[axis];
    nextCount = 0;
  }

  /** Returns how many frames there are with those of the chunk. */
  long available() {
    return (long) count + received;
  }

  /** Returns so many frames, the waiting ones first, and sets the rest of the chunk aside. */
  DenseTensor take(DenseTensor chunk, int taken) {
    nextCount = count + chunk.dims()[axis] - taken;
    if (count == 0 && nextCount == 0) {
      return chunk;
    }
    long size = (long) nextCount * rows(chunk) * width(chunk);
    Storage storage = Storage.of(chunk.type());
    if (nextFrames.getClass() != chunk.array().getClass() || Array.getLength(nextFrames) < size) {
      nextFrames = storage.allocate(Shapes.dimension(size + size / 2));
    }
    copy(chunk, taken, nextCount, nextFrames);
    DenseTensor run = room(chunk, taken);
    copy(chunk, 0, taken, run.array());
    return run;
  }

  void commit() {
    Object free = frames;
    frames = nextFrames;
    nextFrames = free;
    count = nextCount;
    empty = nextEmpty;
  }

  /** Returns a copy of the waiting frames, or null before the first step. */
  @Nullable DenseTensor save() {
    if (empty == null) {
      return null;
    }
    DenseTensor saved = shaped(empty, count);
    copy(empty, 0, count, saved.array());
    return saved;
  }

  /** Takes over frames that were saved, or forgets all for null. */
  void load(@Nullable DenseTensor saved) {
    empty = saved == null ? null : shaped(saved, 0);
    count = saved == null ? 0 : saved.dims()[axis];
    frames = saved == null ? frames : saved.array();
  }

  /** Copies some of the frames that the waiting ones and a chunk have together. */
  private void copy(DenseTensor chunk, int from, int length, Object target) {
    int rows = rows(chunk);
    int width = width(chunk);
    int old = Math.max(0, Math.min(count - from, length));
    if (old > 0) {
      Runs.copyRows(
          rows, old * width, frames, from * width, count * width, target, 0, length * width);
    }
    if (old < length) {
      Runs.copyRows(
          rows,
          (length - old) * width,
          chunk.array(),
          (from + old - count) * width,
          chunk.dims()[axis] * width,
          target,
          old * width,
          length * width);
    }
  }

  private DenseTensor room(DenseTensor like, int length) {
    for (int i = 0; i < joined.size(); i++) {
      if (joined.get(i).dims()[axis] == length && isLike(joined.get(i), like)) {
        return joined.get(i);
      }
    }
    if (joined.size() == MOST_SHAPES) {
      joined.remove(0);
    }
    joined.add(shaped(like, length));
    return joined.get(joined.size() - 1);
  }

  private boolean isLike(DenseTensor a, DenseTensor b) {
    boolean same = a.type() == b.type() && a.dims().length == b.dims().length;
    for (int at = 0; same && at < a.dims().length; at++) {
      same = at == axis || a.dims()[at] == b.dims()[at];
    }
    return same;
  }

  private DenseTensor shaped(DenseTensor like, int length) {
    int[] shape = like.shape();
    shape[axis] = length;
    return DenseTensor.from(Tensor.zeros(like.type(), shape));
  }

  private int rows(DenseTensor chunk) {
    return Shapes.size(chunk.dims(), 0, axis);
  }

  private int width(DenseTensor chunk) {
    return Shapes.size(chunk.dims(), axis + 1, chunk.dims().length);
  }
}
