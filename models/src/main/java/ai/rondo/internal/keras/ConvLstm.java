package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Variables;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes a ConvLSTM as one convolution of all its steps, and a Scan for the recurrence. */
final class ConvLstm {
  private static final int GATES = 4;

  private final Call call;
  private final Network network;
  private final Layer layer;
  private final Config settings;
  private final List<Window.Side> sides;
  private final int filters;

  /** The input, as [T,N,C,…]. */
  private final Signal x;

  private final Window window;

  /** The axes of the outputs, as [T,N,filters,…]. Its wire is not theirs. */
  private final Signal steps;

  ConvLstm(Call call, Layer layer, Signal input) {
    this.call = call;
    this.network = call.network;
    this.layer = layer;
    this.settings = layer.settings();
    int rank = Window.rank(settings);
    int firstAxis = Window.firstAxis(settings) + 1;
    int channelAxis = Window.isChannelsFirst(settings) ? 2 : rank + 2;
    sides = Window.sides(settings, "kernel_size", false);
    filters = settings.size("filters");
    x = call.floats(input, rank + 3).leading(1, 0, channelAxis);
    List<Dim> axes = x.shape().subList(firstAxis, firstAxis + rank);
    window = Window.over(call, settings, axes, sides, settings.text("padding", "valid"));
    steps = x.with(x.wire(), channelAxis, Dim.of(filters)).with(x.wire(), firstAxis, window.dims());
  }

  /** Returns the shape of h and of c. */
  List<Dim> stateShape() {
    return state(x.wire()).shape();
  }

  /** Runs one direction, from a first h and c or else from zeros. */
  Pass run(List<Signal> initial, boolean backwards) {
    Variables weights = call.weightsOf(layer);
    int channels = call.size(x, x.order().get(2));
    Wire kernel = Convolutions.kernel(call, layer, weights, "kernel", sides, channels, sums());
    Wire recurrent =
        Convolutions.kernel(call, layer, weights, "recurrent_kernel", sides, filters, sums());
    Wire bias = network.graph().wire("");
    if (settings.flag("use_bias", true)) {
      Tensor values = weights.next("bias", sums());
      bias = network.constant(layer, "bias", () -> values);
    }
    weights.finish();

    Wire rows =
        x.wire().reshape(sizes(x, -1, channels)).apply("Conv", window.attributes(), kernel, bias);
    Wire outer = network.slice(network.shape(x.wire()), 0, 0, 2);
    Wire shape = network.concat(0, outer, network.graph().ints(sizes(steps, sums())));
    List<Wire> operands =
        List.of(first(initial, 0), first(initial, 1), rows.apply("Reshape", shape));
    Attribute direction = Attribute.ints(backwards ? 1 : 0);
    Map<String, Attribute> attributes =
        Map.of(
            "body",
            Attribute.of(body(recurrent)),
            "num_scan_inputs",
            Attribute.of(1),
            "scan_input_directions",
            direction,
            "scan_output_directions",
            direction);
    List<Wire> outputs = network.graph().op("Scan", attributes, 3, operands);
    return new Pass(
        steps.with(outputs.get(2)), List.of(state(outputs.get(0)), state(outputs.get(1))), initial);
  }

  private Wire first(List<Signal> initial, int index) {
    if (!initial.isEmpty()) {
      return initial.get(index).arranged(state(x.wire()).order()).wire();
    }
    Wire batch = network.dimension(x.wire(), 1);
    Wire shape = network.concat(0, batch, network.graph().ints(sizes(steps, filters)));
    return network.filled(shape, 0, ElementType.FLOAT);
  }

  /** Takes h, c and the input's share of the gates, and gives h, c and h again. */
  private Graph body(Wire kernel) {
    List<Window.Side> dense =
        sides.stream().map(side -> new Window.Side(side.size(), 1, 1)).toList();
    Window same = Window.over(call, settings, window.dims(), dense, "same");
    UnaryOperator<Wire> gate =
        Activations.inCell(settings, "recurrent_activation", call.saver())::apply;
    UnaryOperator<Wire> main = Activations.inCell(settings, "activation", call.saver())::apply;

    GraphBuilder step = network.graph().subgraph("step");
    Wire h = step.input(declare(step.freshName("h"), filters));
    Wire c = step.input(declare(step.freshName("c"), filters));
    Wire input = step.input(declare(step.freshName("x"), sums()));
    Wire total = input.add(h.apply("Conv", same.attributes(), kernel));
    List<Wire> gates = step.op("Split", Map.of("axis", Attribute.of(1)), GATES, List.of(total));
    Wire kept = gate.apply(gates.get(1)).mul(c);
    Wire nextC = kept.add(gate.apply(gates.get(0)).mul(main.apply(gates.get(2))));
    Wire nextH = gate.apply(gates.get(3)).mul(main.apply(nextC));
    for (Wire output : List.of(nextH, nextC, nextH.apply("Identity"))) {
      step.output(output, declare(output.name(), filters));
    }
    return step.build();
  }

  private long sums() {
    return (long) GATES * filters;
  }

  private Signal state(Wire wire) {
    return steps.without(wire, List.of(1));
  }

  /** Returns some sizes, followed by those of the spatial axes of [T,N,C,…]. */
  private long[] sizes(Signal value, long... first) {
    LongStream spatial = value.order().stream().skip(3).mapToLong(axis -> call.size(value, axis));
    return LongStream.concat(LongStream.of(first), spatial).toArray();
  }

  private ValueInfo declare(String name, long channels) {
    Stream<String> sizes = LongStream.of(sizes(steps, channels)).mapToObj(Long::toString);
    return ValueInfo.tensor(
        name, ElementType.FLOAT, Stream.concat(Stream.of("N"), sizes).toArray(String[]::new));
  }
}
