package ai.rondo.internal.ops.reduce;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.ops.layout.Dimensions;
import ai.rondo.internal.ops.layout.Lines;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;

/**
 * The k largest or smallest elements along an axis, always sorted. Equal elements keep their order,
 * and NaN is larger than any number.
 */
public final class TopK implements Step {
  private final Buffer x;
  private final Buffer values;
  private final Buffer indices;

  /**
   * The best elements so far, as a heap with the worst of them on top. Each has two numbers: its
   * {@link #key} and its position.
   */
  private final Buffer heap;

  private final Lines from;
  private final Lines to;
  private final boolean largest;
  private final Pace pace;
  private final Pace.Block scan = this::scan;
  private int start;

  private TopK(Call call, int axis, long k, boolean largest) {
    this.largest = largest;
    x = call.input(0);
    if (k < 0 || k > x.dim(axis)) {
      throw new InvalidDataException(
          "k is " + k + ", expected 0 to " + x.dim(axis) + " for axis " + axis + " of " + x);
    }
    int[] shape = Dimensions.with(x.shape(), axis, (int) k);
    values = call.output(0, x.type(), shape);
    indices = call.output(1, ElementType.INT64, shape);
    from = Lines.along(axis, x);
    to = Lines.along(axis, values);
    heap = call.scratch(ElementType.INT64, to.count() == 0 ? 0 : to.length(), 2);
    pace = new Pace(call);
    call.flops(x.size());
  }

  public static Operator create(NodeDefinition node) {
    Attributes attributes = node.attributes();
    long axis = attributes.getLong("axis");
    long kAttribute = attributes.getLong("k", 0);
    boolean largest = !attributes.has("largest") || attributes.getFlag("largest");
    attributes.acceptWithoutEffect("sorted");
    return call -> {
      long k = call.has(1) ? InputChecks.integer(call, 1, "K") : kAttribute;
      return new TopK(call, Shapes.axis(axis, call.input(0).rank()), k, largest);
    };
  }

  @Override
  public void run() {
    long[] best = heap.longs();
    int k = to.length();
    for (int line = 0; line < to.count(); line++) {
      start = from.start(line);
      for (int i = k - 1; i >= 0; i--) {
        sink(best, i, k, key(i), i);
      }
      pace.inBlocks(from.length(), scan);
      for (int rank = k - 1, first = to.start(line); rank >= 0; rank--) {
        int at = first + rank * to.stride();
        indices.longs()[at] = best[1];
        Runs.copy(x.array(), indexOf((int) best[1]), values.array(), at, 1);
        sink(best, 0, rank, best[2 * rank], best[2 * rank + 1]);
      }
    }
  }

  /** Offers some positions to the heap, which began with the first k. */
  private void scan(int first, int end) {
    long[] best = heap.longs();
    for (int i = skip(Math.max(first, to.length()), end); i < end; i = skip(i + 1, end)) {
      long key = key(i);
      if (key > best[0]) {
        sink(best, 0, to.length(), key, i);
      }
    }
  }

  /** Passes quickly over floats that are no better than the worst in the heap, as most are. */
  private int skip(int first, int end) {
    int i = first;
    if (x.array() instanceof float[] floats) {
      float sign = largest ? 1 : -1;
      float worst = sign * floats[indexOf((int) heap.longs()[1])];
      int stride = from.stride();
      for (int at = indexOf(i); i < end && sign * floats[at] <= worst; at += stride) {
        i++;
      }
    }
    return i;
  }

  /** Puts an element into a free slot of the heap, or as far below it as it belongs. */
  private void sink(long[] best, int slot, int size, long key, long position) {
    while (slot < size / 2) {
      int child = 2 * slot + 1;
      if (child + 1 < size && isBetter(best[2 * child], best[2 * child + 1], best, child + 1)) {
        child++;
      }
      if (!isBetter(key, position, best, child)) {
        break;
      }
      best[2 * slot] = best[2 * child];
      best[2 * slot + 1] = best[2 * child + 1];
      slot = child;
    }
    best[2 * slot] = key;
    best[2 * slot + 1] = position;
    pace.advance(Integer.SIZE - Integer.numberOfLeadingZeros(size));
  }

  private static boolean isBetter(long key, long position, long[] best, int slot) {
    return key == best[2 * slot] ? position < best[2 * slot + 1] : key > best[2 * slot];
  }

  /** Returns an integer that is the larger, the better the element is. */
  private long key(int position) {
    long key;
    if (x.array() instanceof long[] longs) {
      key = longs[indexOf(position)];
    } else {
      // Adding 0 makes the two zeros equal. The bits of negative numbers run the wrong way.
      long bits = Double.doubleToLongBits(x.get(indexOf(position)) + 0);
      key = bits ^ (bits >> 63 >>> 1);
    }
    return largest ? key : ~key;
  }

  private int indexOf(int position) {
    return start + position * from.stride();
  }
}
