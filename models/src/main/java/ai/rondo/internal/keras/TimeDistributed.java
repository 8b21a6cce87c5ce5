package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies a layer to each step, as if the steps were more rows of the batch. */
final class TimeDistributed {
  /** These treat each step by itself anyway. */
  private static final Pattern STEPWISE = Pattern.compile("Dense|Dropout|Activation");

  private TimeDistributed() {}

  static Signal apply(Call call) {
    Layer inner = call.layer.parts().get(0);
    Signal given = call.tensor();
    if (given.rank() < 2 || (given.rank() == 2 && given.type() == ElementType.FLOAT)) {
      throw call.settings.unsupported("its input " + given.shape() + " has no steps");
    }
    if (STEPWISE.matcher(inner.type()).matches()) {
      Signal y = only(call, inner, given.with(given.wire()));
      return y.masked(call.handedOnMask());
    }
    Integer[] first = given.order().get(0) == 1 ? new Integer[] {1, 0} : new Integer[] {0, 1};
    Signal x = given.leading(first);
    Signal mask = call.mask();
    Signal rowMask =
        mask == null
            ? null
            : fold(call, call.fitted(mask, x, Math.max(2, Math.min(mask.rank(), x.rank()))), first);
    Signal rows = fold(call, x, first).masked(rowMask);
    Signal result = call.network.statefulness().withinStep(() -> only(call, inner, rows));
    Signal innerMask = result.mask();
    Signal y = unfold(call, result, x);
    if (call.saver().isKeras3()) {
      return y.masked(call.handedOnMask());
    }
    boolean ofSteps =
        (mask == null || mask.rank() == 2) && (innerMask == null || innerMask.equals(rowMask));
    if (ofSteps) {
      return y.masked(mask);
    }
    if (call.saver().isStandalone()) {
      throw call.settings.unsupported(
          "it has a mask within each step, which the versions of Keras before 2.4 treat"
              + " differently");
    }
    return y.masked(
        innerMask != null ? unfold(call, innerMask, x) : steps(call, Objects.requireNonNull(mask)));
  }

  /** Keras 2 keeps a step of which any part is kept. */
  private static Signal steps(Call call, Signal mask) {
    return mask.rank() > 2 ? steps(call, Masks.any(call, mask)) : mask;
  }

  private static Signal only(Call call, Layer inner, Signal x) {
    List<Signal> outputs = Rules.apply(Call.of(call.network, inner, x));
    if (outputs.size() != 1) {
      throw call.settings.unsupported("its layer has several outputs");
    }
    return outputs.get(0);
  }

  /** Joins the batch and the steps, in the given order. */
  private static Signal fold(Call call, Signal value, Integer[] first) {
    Signal x = value.leading(first);
    List<Dim> step = x.shape().subList(2, x.rank());
    Wire shape = call.network.concat(0, call.network.graph().ints(-1), sizes(call, x, 2));
    return Signal.of(
        x.wire().apply("Reshape", shape),
        x.type(),
        Stream.concat(Stream.of(Dim.BATCH), step.stream()).toList());
  }

  /** Splits the first axis into the first two of another value. */
  private static Signal unfold(Call call, Signal rows, Signal like) {
    Signal x = rows.order().get(0) == 0 ? rows : rows.plain();
    Wire outer = call.network.slice(call.network.shape(like.wire()), 0, 0, 2);
    Wire wire = x.wire().apply("Reshape", call.network.concat(0, outer, sizes(call, x, 1)));
    List<Dim> shape = new ArrayList<>(x.shape());
    shape.add(1, like.dim(1));
    Stream<Integer> inner = x.order().stream().skip(1).map(axis -> axis + 1);
    List<Integer> order = Stream.concat(like.order().stream().limit(2), inner).toList();
    return new Signal(wire, x.type(), shape, order, new Signal.MaskSlot());
  }

  /** Returns the sizes of a wire from a position on, as a constant if they are all known. */
  private static Wire sizes(Call call, Signal x, int from) {
    List<Dim> dims = x.order().stream().skip(from).map(x::dim).toList();
    return dims.stream().anyMatch(Dim::isOpen)
        ? call.network.slice(call.network.shape(x.wire()), 0, from, x.rank())
        : call.network.graph().ints(dims.stream().mapToLong(Dim::size).toArray());
  }
}
