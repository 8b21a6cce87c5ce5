package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Variables;
import ai.rondo.internal.network.Weight;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.LongStream;

/** Conv1D to Conv3D. */
final class Convolutions {
  private Convolutions() {}

  static Signal apply(Call call) {
    Signal x = Window.input(call);
    int channelAxis = x.order().get(1);
    int channels = call.size(x, channelAxis);
    int filters = call.settings.size("filters");
    int groups = call.settings.size("groups", 1);
    if (channels % groups != 0 || filters % groups != 0) {
      throw call.settings.refusal("groups");
    }
    List<Window.Side> sides = Window.sides(call.settings, "kernel_size", false);
    String padding = call.settings.text("padding", "valid");
    Window.Side first = sides.get(0);
    if (padding.equals("same")
        && sides.size() == 1
        && first.needsLength()
        && !first.suitsAutoPad()
        && !call.saver().isTheano()) {
      x = paddedByLength(call, x, first);
      padding = "valid";
    }
    Window window = Window.over(call, x, sides, padding);
    window.attributes().put("group", Attribute.of(groups));
    Wire kernel =
        kernel(call, call.layer, call.weights, "kernel", sides, channels / groups, filters);
    Wire y =
        call.settings.flag("use_bias", true)
            ? x.wire().apply("Conv", window.attributes(), kernel, call.weight("bias", filters))
            : x.wire().apply("Conv", window.attributes(), kernel);
    Signal sums = x.with(y, channelAxis, Dim.of(filters));
    return Activations.apply(call, sums.with(y, Window.firstAxis(call.settings), window.dims()));
  }

  /** Pads [N,C,T] as "same" does, by amounts that the model computes from T. */
  private static Signal paddedByLength(Call call, Signal x, Window.Side side) {
    GraphBuilder graph = call.network.graph();
    Wire reach = graph.ints(side.reach());
    Wire unread =
        call.network
            .dimension(x.wire(), 2)
            .sub(graph.ints(1))
            .apply("Mod", graph.ints(side.stride()));
    Wire before = reach.sub(unread).apply("Max", graph.ints(0)).div(graph.ints(2));
    Wire pads =
        call.network.concat(0, graph.ints(0, 0), before, graph.ints(0, 0), reach.sub(before));
    int axis = x.order().get(2);
    Dim length = call.network.lengths().derived(x.dim(axis), size -> size + side.reach());
    return x.with(x.wire().apply("Pad", pads), axis, length);
  }

  /**
   * Adds a kernel. Keras has [positions…,channels,filters], and ONNX [filters,channels,positions…].
   * Theano convolves where the others correlate, so its positions are in reverse order.
   */
  static Wire kernel(
      Call call,
      Layer owner,
      Variables weights,
      String name,
      List<Window.Side> sides,
      int channels,
      long filters) {
    long[] sizes = sides.stream().mapToLong(Window.Side::size).toArray();
    Tensor stored =
        weights.next(
            name,
            LongStream.concat(LongStream.of(sizes), LongStream.of(channels, filters)).toArray());
    int positions = Shapes.size(stored.shape(), 0, sizes.length);
    int[] shape =
        LongStream.concat(LongStream.of(filters, channels), LongStream.of(sizes))
            .mapToInt(Shapes::dimension)
            .toArray();
    IntUnaryOperator position = i -> call.saver().isTheano() ? positions - 1 - i : i;
    return call.network.constant(
        owner,
        name,
        () ->
            Weight.of("the " + name, stored.reshape(positions * channels, shape[0]))
                .reordered(row -> position.applyAsInt(row % positions) * channels + row / positions)
                .transposed()
                .values()
                .reshape(shape));
  }
}
