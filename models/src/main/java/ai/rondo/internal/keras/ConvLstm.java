package ai.rondo.internal.keras;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Variables;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes a ConvLSTM as one convolution of all its steps, and a Scan for the recurrence. */
final class ConvLstm {
  private static final int GATES = 4;

  private ConvLstm() {}

  /**
   * Runs one direction.
   *
   * @param initial gives the first h and c in the shape of a value, or nothing for zeros
   */
  static Pass run(
      Call call, CellStack stack, Signal input, Function<List<Dim>, List<Signal>> initial) {
    Network network = call.network;
    Config settings = stack.settings();
    int rank = Window.rank(settings);
    boolean channelsFirst = Window.isChannelsFirst(settings);
    int channelAxis = channelsFirst ? 2 : rank + 2;
    int firstAxis = channelsFirst ? 3 : 2;
    Signal x = call.floats(input, rank + 3).leading(1, 0, channelAxis);
    int filters = settings.size("filters");
    long sums = (long) GATES * filters;
    List<Window.Side> sides = Window.sides(settings, "kernel_size", false);
    Variables weights = call.weightsOf(stack.layer());
    int channels = call.size(x, channelAxis);
    Wire kernel =
        Convolutions.kernel(call, stack.layer(), weights, "kernel", sides, channels, sums);
    Wire recurrentKernel =
        Convolutions.kernel(call, stack.layer(), weights, "recurrent_kernel", sides, filters, sums);
    Wire bias = network.graph().wire("");
    if (settings.flag("use_bias", true)) {
      Tensor values = weights.next("bias", sums);
      bias = network.constant(stack.layer(), "bias", () -> values);
    }
    weights.finish();

    List<Dim> axes = x.shape().subList(firstAxis, firstAxis + rank);
    Window window = Window.over(call, settings, axes, sides, settings.text("padding", "valid"));
    Signal steps =
        x.with(x.wire(), channelAxis, Dim.of(filters)).with(x.wire(), firstAxis, window.dims());
    Signal state = steps.without(x.wire(), List.of(1));
    Wire rows = x.wire().reshape(sizes(call, x, -1, channels));
    Wire projected =
        rows.apply("Conv", window.attributes(), kernel, bias)
            .apply(
                "Reshape",
                network.concat(
                    0,
                    network.slice(network.shape(x.wire()), 0, 0, 2),
                    network.graph().ints(sizes(call, steps, sums))));

    List<Wire> operands = new ArrayList<>();
    List<Signal> first = initial.apply(state.shape());
    first.forEach(given -> operands.add(given.arranged(state.order()).wire()));
    if (operands.isEmpty()) {
      Wire shape =
          network.concat(
              0, network.dimension(x.wire(), 1), network.graph().ints(sizes(call, steps, filters)));
      operands.addAll(Collections.nCopies(2, network.filled(shape, 0, ElementType.FLOAT)));
    }
    operands.add(projected);
    List<Window.Side> dense =
        sides.stream().map(side -> new Window.Side(side.size(), 1, 1)).toList();
    Window same = Window.over(call, settings, List.of(window.dims()), dense, "same");
    long direction = stack.backwards() ? 1 : 0;
    Map<String, Attribute> attributes =
        Map.of(
            "body",
                Attribute.of(
                    body(call, settings, same, recurrentKernel, sizes(call, steps, filters))),
            "num_scan_inputs", Attribute.of(1),
            "scan_input_directions", Attribute.ints(direction),
            "scan_output_directions", Attribute.ints(direction));
    List<Wire> outputs = network.graph().op("Scan", attributes, 3, operands);
    return new Pass(
        steps.with(outputs.get(2)),
        List.of(state.with(outputs.get(0)), state.with(outputs.get(1))),
        first);
  }

  /** Returns some sizes, followed by those of the spatial axes of [T,N,C,…]. */
  private static long[] sizes(Call call, Signal x, long... first) {
    return LongStream.concat(
            LongStream.of(first), x.order().stream().skip(3).mapToLong(axis -> call.size(x, axis)))
        .toArray();
  }

  /** Takes h, c and the input's share of the gates, and gives h, c and h again. */
  private static Graph body(Call call, Config settings, Window window, Wire kernel, long[] state) {
    GraphBuilder step = call.network.graph().subgraph("step");
    Wire h = step.input(declare(step.freshName("h"), state, 1));
    Wire c = step.input(declare(step.freshName("c"), state, 1));
    Wire x = step.input(declare(step.freshName("x"), state, GATES));
    Wire sums = x.add(h.apply("Conv", window.attributes(), kernel));
    List<Wire> gates = step.op("Split", Map.of("axis", Attribute.of(1)), GATES, List.of(sums));
    UnaryOperator<Wire> gate =
        Activations.inCell(settings, "recurrent_activation", call.saver())::apply;
    UnaryOperator<Wire> main = Activations.inCell(settings, "activation", call.saver())::apply;
    Wire kept = gate.apply(gates.get(1)).mul(c);
    Wire nextC = kept.add(gate.apply(gates.get(0)).mul(main.apply(gates.get(2))));
    Wire nextH = gate.apply(gates.get(3)).mul(main.apply(nextC));
    for (Wire output : List.of(nextH, nextC, nextH.apply("Identity"))) {
      step.output(output, declare(output.name(), state, 1));
    }
    return step.build();
  }

  private static ValueInfo declare(String name, long[] state, int copies) {
    Stream<String> sizes =
        IntStream.range(0, state.length)
            .mapToObj(i -> Long.toString(i == 0 ? copies * state[i] : state[i]));
    return ValueInfo.tensor(
        name, ElementType.FLOAT, Stream.concat(Stream.of("N"), sizes).toArray(String[]::new));
  }
}
