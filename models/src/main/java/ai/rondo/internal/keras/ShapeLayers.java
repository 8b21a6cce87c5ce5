package ai.rondo.internal.keras;

import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Json;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The layers that only move, repeat or drop elements. */
final class ShapeLayers {
  private ShapeLayers() {}

  static Signal flatten(Call call) {
    Signal x = call.tensor();
    if (Window.isChannelsFirst(call.settings) && x.rank() > 2) {
      x = permuted(x, Stream.concat(Signal.axes(2, x.rank()).stream(), Stream.of(1)).toList());
    }
    return reshaped(call, x, List.of(Dim.UNKNOWN));
  }

  static Signal reshape(Call call) {
    List<Integer> target = Json.wholes(call.settings.get("target_shape"));
    if (target.isEmpty()
        || target.size() >= Signal.MAX_RANK
        || target.stream().filter(size -> size > 0).count()
            < target.size() - (target.contains(Dim.UNKNOWN) ? 1 : 0)) {
      throw call.settings.refusal("target_shape");
    }
    return reshaped(call, call.tensor(), target);
  }

  /** One size of the target may be -1, for what is left. */
  private static Signal reshaped(Call call, Signal x, List<Integer> target) {
    Lengths lengths = call.network.lengths();
    long given = product(target.stream().mapToLong(Math::abs).toArray());
    Dim total = lengths.derived(x.shape().subList(1, x.rank()), ShapeLayers::product);
    boolean open = target.contains(Dim.UNKNOWN);
    if (total.isKnown() && (open ? total.size() % given != 0 : total.size() != given)) {
      throw call.settings.invalid("it cannot make " + target + " of an input " + x.shape());
    }
    if (!open && total.isKnown()) {
      lengths.fix(call.settings, total);
    }
    List<Dim> shape = new ArrayList<>(List.of(Dim.BATCH));
    for (int size : target) {
      shape.add(size > 0 ? Dim.of(size) : lengths.derived(total, all -> all / given));
    }
    long[] sizes = shape.stream().mapToLong(dim -> dim.isOpen() ? -1 : dim.size()).toArray();
    sizes[0] = 0;
    return Signal.of(x.plain().wire().reshape(sizes), x.type(), shape);
  }

  private static long product(long[] sizes) {
    return Shapes.size(LongStream.of(sizes).mapToInt(Shapes::dimension).toArray());
  }

  static Signal permute(Call call) {
    Signal x = call.tensor();
    List<Integer> axes = call.axes("dims", x);
    if (axes.size() != x.last()) {
      throw call.settings.refusal("dims");
    }
    return permuted(x, axes);
  }

  /** Renumbers the axes after the batch, which takes no node. */
  private static Signal permuted(Signal x, List<Integer> axes) {
    List<Integer> sources = Stream.concat(Stream.of(0), axes.stream()).toList();
    return new Signal(
        x.wire(),
        x.type(),
        sources.stream().map(x::dim).toList(),
        x.order().stream().map(sources::indexOf).toList(),
        new Signal.MaskSlot());
  }

  static Signal repeatVector(Call call) {
    Signal x = call.floats(call.tensor(), 2);
    int count = call.settings.size("n");
    Wire copies =
        x.plain().wire().unsqueeze(0).apply("Expand", call.network.graph().ints(count, 1, 1));
    return Signal.timeFirst(copies, Dim.of(count), x.dim(1));
  }

  static Signal zeroPadding(Call call) {
    return resized(call, "padding", 1);
  }

  static Signal cropping(Call call) {
    return resized(call, "cropping", -1);
  }

  /** Adds or cuts what a setting gives for the start and the end of each spatial axis. */
  private static Signal resized(Call call, String key, int sign) {
    int rank = Window.rank(call.settings);
    Signal x = call.floats(call.tensor(), rank + 2);
    List<Integer> amounts = Json.wholes(call.settings.get(key));
    if (amounts.size() != 2 * rank || amounts.stream().anyMatch(amount -> amount < 0)) {
      throw call.settings.refusal(key);
    }
    for (int i = 0; i < rank; i++) {
      int axis = Window.firstAxis(call.settings) + i;
      long start = amounts.get(2 * i);
      long end = amounts.get(2 * i + 1);
      if (start + end == 0) {
        continue;
      }
      if (axis == 1) {
        call.network.statefulness().restarts(call.settings);
      }
      x =
          sign < 0
              ? slice(call, x, axis, start, end == 0 ? Long.MAX_VALUE : -end, 1)
              : pad(call, x, axis, start, end);
    }
    return x;
  }

  private static Signal pad(Call call, Signal x, int axis, long start, long end) {
    long[] pads = new long[2 * x.rank()];
    pads[x.position(axis)] = start;
    pads[x.rank() + x.position(axis)] = end;
    Dim dim = call.network.lengths().derived(x.dim(axis), size -> size + start + end);
    return x.with(x.wire().apply("Pad", call.network.graph().ints(pads)), axis, dim);
  }

  /** Takes {@code start:end:step} of an axis, with Python's meaning of negative numbers. */
  static Signal slice(Call call, Signal x, int axis, long start, long end, int step) {
    LongUnaryOperator count =
        size -> {
          long least = step > 0 ? 0 : -1;
          LongUnaryOperator clamped =
              at -> Math.max(least, Math.min(size + least, at < 0 ? at + size : at));
          long span =
              (clamped.applyAsLong(end) - clamped.applyAsLong(start)) * Integer.signum(step);
          if (span <= 0) {
            throw call.settings.invalid("it leaves nothing of an axis of size " + size);
          }
          return (span - 1) / Math.abs((long) step) + 1;
        };
    GraphBuilder graph = call.network.graph();
    Wire part =
        x.wire()
            .apply(
                "Slice",
                graph.ints(start),
                graph.ints(end),
                graph.ints(x.position(axis)),
                graph.ints(step));
    return x.with(part, axis, call.network.lengths().derived(x.dim(axis), count));
  }
}
