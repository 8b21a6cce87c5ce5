package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The layers that make one value of several. Keras 2 keeps a step that all masks keep. Keras 3
 * keeps one that any input keeps, and a product, maximum or minimum leaves out hidden steps.
 */
final class Merges {
  private Merges() {}

  static Signal add(Call call) {
    return sum(call, "Add", call.tensors());
  }

  static Signal subtract(Call call) {
    return sum(call, "Sub", call.tensors(2, 2));
  }

  static Signal average(Call call) {
    Signal sum = add(call);
    return sum.with(sum.wire().div(call.network.number(call.tensors().size()))).masked(sum.mask());
  }

  private static Signal sum(Call call, String operator, List<Signal> inputs) {
    return fold(call, operator, inputs).masked(mask(call, inputs));
  }

  static Signal multiply(Call call) {
    if (!skipsHiddenSteps(call)) {
      return sum(call, "Mul", call.tensors());
    }
    List<Signal> factors = new ArrayList<>();
    for (Signal x : call.tensors()) {
      Signal mask = x.mask();
      factors.add(mask == null ? x : Masks.fill(call, x, call.fitted(mask, x, x.last()), 1));
    }
    Signal y = fold(call, "Mul", factors);
    Signal mask = mask(call, call.tensors());
    return mask == null ? y : Masks.fill(call, y, mask, 0).masked(mask);
  }

  /** Takes "Max" or "Min". Where one of two values is hidden, the other stands in for it. */
  static Signal extreme(Call call, String operator) {
    if (!skipsHiddenSteps(call)) {
      return sum(call, operator, call.tensors());
    }
    Signal y = call.tensors().get(0);
    for (Signal x : call.tensors().subList(1, call.tensors().size())) {
      Signal second = orElse(call, x, y);
      y = binary(call, operator, orElse(call, y, second), second).masked(mask(call, List.of(y, x)));
    }
    return y;
  }

  private static Signal orElse(Call call, Signal x, Signal other) {
    Signal mask = x.mask();
    if (mask == null) {
      return x;
    }
    Wire kept = call.fitted(mask, x, x.last()).over(x);
    return x.with(
        kept.apply("Where", x.wire(), call.floats(other, x.rank()).arranged(x.order()).wire()));
  }

  private static Signal fold(Call call, String operator, List<Signal> inputs) {
    int rank = inputs.stream().mapToInt(Signal::rank).max().orElseThrow();
    return inputs.stream()
        .map(x -> widened(call.floats(x), rank))
        .reduce((a, b) -> binary(call, operator, a, b))
        .orElseThrow();
  }

  /** A value with fewer axes gains them after the batch. */
  private static Signal widened(Signal x, int rank) {
    return x.rank() < rank ? widened(x.expanded(1), rank) : x;
  }

  /** Applies an operator to two values of one rank. An axis of size 1 is repeated. */
  static Signal binary(Call call, String operator, Signal a, Signal b) {
    if (a.rank() != b.rank()) {
      throw call.settings.unsupported("it combines the shapes " + a.shape() + " and " + b.shape());
    }
    Dim[] dims = new Dim[a.rank()];
    Arrays.setAll(dims, axis -> broadcast(call, a.dim(axis), b.dim(axis)));
    return a.with(a.wire().apply(operator, b.arranged(a.order()).wire()), 0, dims);
  }

  private static Dim broadcast(Call call, Dim a, Dim b) {
    if (a.equals(Dim.of(1)) || b.equals(Dim.of(1))) {
      return a.equals(Dim.of(1)) ? b : a;
    }
    if ((a.size() == 1) != (b.size() == 1)) {
      call.network.lengths().fix(call.settings, a.size() == 1 ? a : b);
      return a.size() == 1 ? b : a;
    }
    return call.network.lengths().same(call.settings, a, b);
  }

  static Signal concatenate(Call call) {
    List<Signal> inputs = call.tensors();
    int axis = call.axis("axis", inputs.get(0));
    Signal y = join(call, axis, inputs.stream().map(call::floats).toList());
    if (axis == y.last() || masks(inputs).isEmpty()) {
      return y.masked(mask(call, inputs));
    }
    List<Signal> masks = new ArrayList<>();
    for (Signal x : inputs) {
      Signal mask = x.mask();
      masks.add(
          mask == null
              ? Masks.any(call, Masks.full(call, x, true))
              : call.fitted(mask, x, x.last()));
    }
    return y.masked(join(call, axis, masks));
  }

  /** Joins values of one type along an axis. */
  static Signal join(Call call, int axis, List<Signal> parts) {
    Signal first = parts.get(0);
    Lengths lengths = call.network.lengths();
    Dim[] dims = first.shape().toArray(Dim[]::new);
    for (Signal part : parts) {
      if (part.rank() != first.rank() || part.type() != first.type()) {
        throw call.settings.invalid(
            "it joins the shapes " + first.shape() + " and " + part.shape());
      }
      Arrays.setAll(
          dims, i -> i == axis ? dims[i] : lengths.same(call.settings, dims[i], part.dim(i)));
    }
    List<Dim> sizes = parts.stream().map(part -> part.dim(axis)).toList();
    dims[axis] = lengths.derived(sizes, each -> LongStream.of(each).sum());
    List<Wire> wires = parts.stream().map(part -> part.arranged(first.order()).wire()).toList();
    return first.with(call.network.concat(first.position(axis), wires), 0, dims);
  }

  static Signal dot(Call call) {
    List<Signal> inputs = call.tensors(2, 2);
    List<Integer> given = Json.wholes(call.settings.get("axes"));
    List<Signal> sides = new ArrayList<>();
    for (Signal input : inputs) {
      if (given.isEmpty() || given.size() > 2 || input.rank() > 3) {
        throw call.settings.refusal("axes");
      }
      int axis = call.axis(given.get(sides.size() % given.size()), input.rank());
      Signal x = call.floats(input).plain().trailing(List.of(axis));
      Wire rows = x.wire();
      if (call.settings.flag("normalize", false)) {
        Wire least = call.network.number(call.saver().isKeras3() ? 1e-14 : 1e-12);
        rows =
            rows.div(call.network.sumAlong(rows.mul(rows), -1).apply("Max", least).apply("Sqrt"));
      }
      Dim count = x.rank() == 2 ? Dim.of(1) : x.dim(3 - axis);
      sides.add(
          Signal.floats(x.rank() == 2 ? rows.unsqueeze(1) : rows, Dim.BATCH, count, x.dim(axis)));
    }
    Signal y = products(call, sides.get(0), sides.get(1));
    int missing = inputs.get(1).rank() == 2 ? 2 : inputs.get(0).rank() == 2 ? 1 : 0;
    return missing == 0 ? y : y.without(y.wire().squeeze(missing), List.of(missing));
  }

  /** Returns the inner product [N,A,B] of each row of [N,A,F] with each of [N,B,F]. */
  static Signal products(Call call, Signal a, Signal b) {
    call.network.lengths().same(call.settings, a.dim(2), b.dim(2));
    Wire y = a.plain().wire().matMul(b.leading(0, 2).wire());
    return Signal.floats(y, Dim.BATCH, a.dim(1), b.dim(1));
  }

  private static List<Signal> masks(List<Signal> inputs) {
    return inputs.stream().map(Signal::mask).filter(Objects::nonNull).toList();
  }

  private static @Nullable Signal mask(Call call, List<Signal> inputs) {
    List<Signal> masks = masks(inputs);
    boolean partial = masks.size() < inputs.size();
    if (masks.isEmpty()) {
      return null;
    }
    if (!call.saver().isKeras3()) {
      return Masks.join(call, "And", masks);
    }
    return partial ? null : Masks.join(call, "Or", masks);
  }

  private static boolean skipsHiddenSteps(Call call) {
    return !masks(call.tensors()).isEmpty() && call.saver().isKeras3();
  }
}
