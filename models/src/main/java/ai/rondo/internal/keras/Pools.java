package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import java.util.List;

/** The pooling layers, with one to three spatial axes. */
final class Pools {
  private Pools() {}

  /** Takes "MaxPool" or "AveragePool". Neither counts the padding. */
  static Signal windows(Call call, String operator) {
    Signal x = Window.input(call);
    Window window =
        Window.over(
            call,
            x,
            Window.sides(call.settings, "pool_size", true),
            call.settings.text("padding", "valid"));
    if (window.attributes().containsKey("dilations")) {
      throw call.settings.refusal("dilation_rate");
    }
    Wire y = x.wire().apply(operator, window.attributes());
    return x.with(y, Window.firstAxis(call.settings), window.dims());
  }

  static Signal global(Call call, String operator) {
    return reduce(call, operator, call.floats(call.tensor(), Window.rank(call.settings) + 2));
  }

  /** Only the pool of one axis leaves out the steps that a mask hides. */
  static Signal globalAverage(Call call) {
    Signal mask = call.mask();
    if (mask == null || Window.rank(call.settings) > 1) {
      return global(call, "ReduceMean");
    }
    if (Window.isChannelsFirst(call.settings)) {
      throw call.settings.unsupported("its input is masked, and has its channels first");
    }
    Signal x = call.floats(call.tensor(), 3);
    Signal kept = call.fitted(mask, x, 2);
    Signal sums = reduce(call, "ReduceSum", Masks.fill(call, x, kept, 0));
    return Merges.binary(
        call, "Div", sums, reduce(call, "ReduceSum", call.floats(kept).expanded(2)));
  }

  private static Signal reduce(Call call, String operator, Signal x) {
    int first = Window.firstAxis(call.settings);
    List<Integer> axes = Signal.axes(first, first + Window.rank(call.settings));
    return x.reduced(call.network, operator, axes, call.settings.flag("keepdims", false));
  }
}
