package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value between two layers. Its axes stay in the order in which the last layer left them, so that
 * layers of one kind have no Transpose between them. Axes are always numbered as in Keras: 0 is the
 * batch, and 1 the steps of a sequence.
 *
 * @param shape its axes in Keras's order
 * @param order which of them the wire has at each position: [1,0,2] is time-first
 */
record Signal(Wire wire, ElementType type, List<Dim> shape, List<Integer> order, MaskSlot slot) {
  /**
   * Holds the mask, a bool value with the leading axes of its owner that is false at the steps to
   * skip. Keras attaches it to a tensor, and some layers replace it there.
   */
  static final class MaskSlot {
    private @Nullable Signal mask;
  }

  /** More axes than any layer takes. */
  static final int MAX_RANK = 8;

  /** Returns a value whose axes are in Keras's order. */
  static Signal of(Wire wire, ElementType type, List<Dim> shape) {
    return new Signal(wire, type, shape, axes(0, shape.size()), new MaskSlot());
  }

  static Signal floats(Wire wire, Dim... shape) {
    return of(wire, ElementType.FLOAT, List.of(shape));
  }

  /** Returns a sequence whose wire is [T,N,F]. */
  static Signal timeFirst(Wire wire, Dim steps, Dim features) {
    List<Dim> shape = List.of(Dim.BATCH, steps, features);
    return new Signal(wire, ElementType.FLOAT, shape, List.of(1, 0, 2), new MaskSlot());
  }

  static List<Integer> axes(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  @Nullable Signal mask() {
    return slot.mask;
  }

  /** Attaches a mask, or takes it off, and returns this value. */
  Signal masked(@Nullable Signal mask) {
    slot.mask = mask;
    return this;
  }

  int rank() {
    return shape.size();
  }

  int last() {
    return rank() - 1;
  }

  Dim dim(int axis) {
    return shape.get(axis);
  }

  /** Returns where the wire has an axis. */
  int position(int axis) {
    return order.indexOf(axis);
  }

  /** Returns the same value with its axes in this order. */
  Signal arranged(List<Integer> next) {
    long[] permutation = next.stream().mapToLong(this::position).toArray();
    return next.equals(order)
        ? this
        : new Signal(wire.transpose(permutation), type, shape, next, slot);
  }

  /** Returns the same value with its axes in Keras's order. */
  Signal plain() {
    return arranged(axes(0, rank()));
  }

  /** Returns the same value with these axes first, and the others after them in Keras's order. */
  Signal leading(Integer... first) {
    return arranged(Stream.concat(Stream.of(first), axes(0, rank()).stream()).distinct().toList());
  }

  /** Returns the same value with these axes last. If they are not yet, the batch comes first. */
  Signal trailing(List<Integer> last) {
    List<Integer> next = new ArrayList<>(axes(0, rank()));
    next.removeAll(last);
    next.addAll(last);
    return order.subList(rank() - last.size(), rank()).equals(last) ? this : arranged(next);
  }

  /** Returns another value with the same axes and no mask. */
  Signal with(Wire next) {
    return with(next, type);
  }

  Signal with(Wire next, ElementType nextType) {
    return new Signal(next, nextType, shape, order, new MaskSlot());
  }

  /** Returns another value in which the axes from {@code first} on have other sizes. */
  Signal with(Wire next, int first, Dim... dims) {
    return with(next, first, List.of(dims));
  }

  Signal with(Wire next, int first, List<Dim> dims) {
    List<Dim> sizes = new ArrayList<>(shape);
    for (int i = 0; i < dims.size(); i++) {
      sizes.set(first + i, dims.get(i));
    }
    return new Signal(next, type, sizes, order, new MaskSlot());
  }

  /**
   * Returns what Keras takes for the same tensor, since the layer does nothing outside training.
   */
  Signal alias(Wire next) {
    return new Signal(next, type, shape, order, slot);
  }

  /** Returns another value, whose wire lacks some axes and has the others in this one's order. */
  Signal without(Wire next, List<Integer> dropped) {
    List<Integer> kept = axes(0, rank()).stream().filter(axis -> !dropped.contains(axis)).toList();
    return new Signal(
        next,
        type,
        kept.stream().map(this::dim).toList(),
        order.stream().filter(kept::contains).map(kept::indexOf).toList(),
        new MaskSlot());
  }

  /** Returns another value, whose wire has one more axis at its end. */
  Signal inserting(Wire next, ElementType nextType, int axis, Dim dim) {
    List<Dim> sizes = new ArrayList<>(shape);
    sizes.add(axis, dim);
    Stream<Integer> others = order.stream().map(other -> other < axis ? other : other + 1);
    return new Signal(
        next, nextType, sizes, Stream.concat(others, Stream.of(axis)).toList(), new MaskSlot());
  }

  /** Inserts an axis of size 1. */
  Signal expanded(int axis) {
    return inserting(wire.unsqueeze(rank()), type, axis, Dim.of(1));
  }

  /** Returns the wire of a mask, with axes of size 1 so that it broadcasts against a value. */
  Wire over(Signal value) {
    return rank() < value.rank() ? expanded(rank()).over(value) : arranged(value.order).wire;
  }

  /** Reduces some axes with an operator such as ReduceMax, whose axes are an attribute or input. */
  Signal reduced(Emitter ops, String operator, List<Integer> axes, boolean keep) {
    long[] positions = axes.stream().mapToLong(this::position).sorted().toArray();
    Wire result = ops.reduce(operator, wire, positions);
    Signal kept = this;
    for (int axis : axes) {
      kept = kept.with(result, axis, Dim.of(1));
    }
    return keep ? kept : without(result.squeeze(positions), axes);
  }
}
