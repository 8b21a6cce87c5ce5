package ai.rondo.internal.ops.reduce;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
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

  /** The best positions so far, as a heap with the worst of them on top. */
  private final Buffer heap;

  private final Lines from;
  private final Lines to;
  private final boolean largest;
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
    heap = call.scratch(ElementType.INT64, to.count() == 0 ? 0 : to.length());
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
        sink(best, i, k, i);
      }
      for (int i = k; i < from.length(); i++) {
        if (isBetter(i, best[0])) {
          sink(best, 0, k, i);
        }
      }
      for (int rank = k - 1; rank >= 0; rank--) {
        int at = to.start(line) + rank * to.stride();
        indices.longs()[at] = best[0];
        System.arraycopy(x.array(), indexOf(best[0]), values.array(), at, 1);
        sink(best, 0, rank, best[rank]);
      }
    }
  }

  /** Puts a position into a free slot of the heap, or as far below it as it belongs. */
  private void sink(long[] best, int slot, int size, long position) {
    while (slot < size / 2) {
      int child = 2 * slot + 1;
      if (child + 1 < size && isBetter(best[child], best[child + 1])) {
        child++;
      }
      if (!isBetter(position, best[child])) {
        break;
      }
      best[slot] = best[child];
      slot = child;
    }
    best[slot] = position;
  }

  private boolean isBetter(long a, long b) {
    // Adding 0 makes the two zeros equal.
    int order =
        x.array() instanceof long[] longs
            ? Long.compare(longs[indexOf(a)], longs[indexOf(b)])
            : Double.compare(x.get(indexOf(a)) + 0, x.get(indexOf(b)) + 0);
    return order == 0 ? a < b : (order > 0) == largest;
  }

  private int indexOf(long position) {
    return start + (int) position * from.stride();
  }
}
