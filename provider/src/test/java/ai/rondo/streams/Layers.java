package ai.rondo.streams;

import static ai.rondo.tensor.ElementType.FLOAT;
import static ai.rondo.tensor.ElementType.INT64;

import ai.rondo.SessionOptions;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.graph.Emitter;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Small layers from [N,4,T] to [N,4,T], with seeded settings, to build networks from. */
final class Layers extends Emitter {
  static final int WIDTH = 4;
  static final long END = Long.MAX_VALUE;

  /** An operator that no analysis knows: tanh. */
  static final SessionOptions OPTIONS =
      SessionOptions.defaults()
          .withOperator(
              "my",
              "Squash",
              1,
              node ->
                  inputs ->
                      List.of(
                          Tensor.of(
                                  Arrays.stream(inputs.get(0).toDoubleArray())
                                      .map(Math::tanh)
                                      .toArray(),
                                  inputs.get(0).shape())
                              .cast(FLOAT)));

  final Wire x;
  private final Random random;

  Layers(Random random, int opset, String... dimensions) {
    super(new GraphBuilder("net", opset));
    this.random = random;
    x = graph().input(ValueInfo.tensor("x", FLOAT, dimensions));
  }

  Model finish(Wire y) {
    graph().output(y, ValueInfo.undeclared("y"));
    return graph().buildModel();
  }

  /** Layers whose result at each step depends on no later step, and that must stream. */
  List<UnaryOperator<Wire>> causal() {
    return List.of(
        this::recurrent,
        Wire::tanh,
        v -> conv(pad(v, 2, 0), 3, 1, 0, 0),
        v -> conv(v, 2, 3, 3, 0),
        v -> slice(conv(v, 3, 2, 4, 4), 2, 0, -4),
        v -> conv(conv(pad(v, 3, 0), 2, 1, 0, 0).tanh(), 3, 1, 0, 0),
        v -> slice(conv(pad(pad(v, 1, 1), 1, 1), 2, 1, 1, 0), 2, 2, -2),
        v -> slice(pad(v, 2, 0), 2, 0, -2),
        v -> pad(v, 1, -1),
        v ->
            conv(
                v.apply(
                    "Pad", Map.of("mode", Attribute.of("edge")), graph().ints(0, 0, 3, 0, 0, 0)),
                4,
                1,
                0,
                0),
        v -> slice(v.apply("ConvTranspose", weights(WIDTH, WIDTH, 3), weights(WIDTH)), 2, 0, -2),
        v ->
            v.apply(
                "ConvTranspose", Map.of("pads", Attribute.ints(0, 1)), weights(WIDTH, WIDTH, 2)),
        v ->
            v.apply(
                "Conv", Map.of("auto_pad", Attribute.of("SAME_LOWER")), weights(WIDTH, WIDTH, 2)),
        v -> pool("MaxPool", v, 2, 0),
        v -> pool("AveragePool", v, 2, random.nextInt(2)),
        v -> pool("MaxPool", pad(v, 2, 0), 0, 0),
        v ->
            conv(
                concat(2, filled(concat(0, dimension(v, 0), graph().ints(WIDTH, 1)), 0, FLOAT), v),
                2,
                1,
                0,
                0),
        v ->
            v.transpose(0, 2, 1)
                .reshape(-1, WIDTH)
                .matMul(weights(WIDTH, WIDTH))
                .apply("Reshape", concat(0, dimension(v, 0), dimension(v, 2), graph().ints(-1)))
                .transpose(0, 2, 1),
        v -> v.reshape(0, 2, 2, -1).transpose(0, 2, 1, 3).apply("Reshape", shape(v)),
        v ->
            v.transpose(2, 0, 1)
                .apply("Flatten")
                .tanh()
                .apply("Reshape", shape(v.transpose(2, 0, 1)))
                .transpose(1, 2, 0),
        v -> expand(reduce("ReduceMean", v, 1), shape(v)).add(v),
        v -> slice(v, 1, 0, 2).apply("Tile", graph().ints(1, 2, 1)),
        v -> weights(WIDTH).matMul(v).unsqueeze(1).mul(v),
        v -> v.add(expand(weights(WIDTH, 1), shape(v))),
        v ->
            opset() < 12
                ? v
                : v.apply(
                    "Einsum",
                    Map.of("equation", Attribute.of("...ct,dc->...dt")),
                    weights(WIDTH, WIDTH)));
  }

  /** Loops over time, with standard cells and others, that must stream. */
  List<UnaryOperator<Wire>> loops() {
    return List.of(
        v -> loop(v, false, spelledCell()),
        v -> loop(v, false, (body, step, states) -> smoothed(states, step.tanh())));
  }

  /** Loops that must be refused, or that are hard to decide. */
  List<UnaryOperator<Wire>> doubtfulLoops() {
    return List.of(
        v -> loop(v, true, spelledCell()),
        v -> loop(v, false, (body, step, states) -> smoothed(states, step.apply("my::Squash"))),
        v -> {
          Wire mean = reduce("ReduceMean", v, 2).squeeze(2);
          return loop(v, false, (body, step, states) -> smoothed(states, step.sub(mean)));
        },
        v -> {
          Wire steps = v.transpose(2, 0, 1);
          return loop(
              v,
              false,
              (body, step, states) ->
                  smoothed(states, step.sub(body.select(body.graph().wire(steps.name()), 0))));
        });
  }

  /** Layers that must be refused, or that are hard to decide. */
  List<UnaryOperator<Wire>> doubtful() {
    return List.of(
        v -> v.apply("my::Squash"),
        v -> conv(v, 3, 1, 1, 1),
        v ->
            v.apply(
                "ConvTranspose", Map.of("pads", Attribute.ints(1, 0)), weights(WIDTH, WIDTH, 2)),
        v ->
            v.apply(
                "Conv", Map.of("auto_pad", Attribute.of("SAME_UPPER")), weights(WIDTH, WIDTH, 2)),
        v -> conv(pad(v, 2, 1), 4, 1, 0, 0),
        v -> slice(pad(v, 0, 1), 2, 1, END),
        v -> slice(pad(v, 1, 0), 2, 1, END),
        v -> pad(slice(v, 2, 0, -1), 1, 0),
        v -> pad(slice(v, 2, 1, END), 1, 0),
        v -> v.sub(reduce("ReduceMean", v, 2)),
        v -> v.add(slice(v, 2, -1, END)),
        v -> v.add(expand(slice(v, 2, 0, 1), shape(v))),
        v -> v.div(cast(dimension(v, 2), FLOAT)),
        v -> v.add(cast(indices(v.transpose(2, 0, 1)), FLOAT).tanh()),
        v ->
            v.apply(
                "Gather",
                Map.of("axis", Attribute.of(2)),
                scalar(-1, INT64).sub(indices(v.transpose(2, 0, 1)))),
        v -> v.apply("CumSum", scalar(2, INT64)),
        v -> v.apply("Softmax", Map.of("axis", Attribute.of(1))),
        v -> v.transpose(0, 2, 1).apply("Reshape", shape(v)),
        v -> v.transpose(2, 1, 0).apply("Reshape", shape(v)),
        v ->
            v.reshape(0, 2, -1)
                .apply("Softmax", Map.of("axis", Attribute.of(2)))
                .apply("Reshape", shape(v)),
        v -> v.reshape(-1).tanh().apply("Reshape", shape(v)),
        v -> v.matMul(v.transpose(0, 2, 1)).tanh().matMul(v),
        v ->
            v.add(
                weights(1, WIDTH, 300)
                    .apply("Slice", graph().ints(0), dimension(v, 2), graph().ints(2))),
        v ->
            v.apply("Tile", graph().ints(1, 1, 2))
                .apply(
                    "Slice",
                    graph().ints(1),
                    dimension(v, 2).add(graph().ints(1)),
                    graph().ints(2)));
  }

  Wire weights(int... shape) {
    return graph().constant("w", Feeding.random(random, shape));
  }

  Wire recurrent(Wire v) {
    int kind = random.nextInt(4);
    int rows = WIDTH * new int[] {1, 3, 4, 3}[kind];
    Wire second = kind == 3 ? weights(1, 2 * WIDTH) : weights(1, rows, WIDTH);
    return v.transpose(2, 0, 1)
        .apply(
            List.of("RNN", "GRU", "LSTM", "ai.rondo::SRU").get(kind),
            weights(1, rows, WIDTH),
            second)
        .squeeze(1)
        .transpose(1, 2, 0);
  }

  /** Runs a cell of two states in any kind of loop, from zeros and from a learned state. */
  private Wire loop(Wire v, boolean backward, Spelling.Cell cell) {
    Wire shape = concat(0, dimension(v, 0), graph().ints(WIDTH));
    List<Wire> initial = List.of(filled(shape, 0, FLOAT), expand(weights(WIDTH), shape));
    return Spelling.LOOPS
        .get(random.nextInt(Spelling.LOOPS.size()))
        .write(this, v.transpose(2, 0, 1), initial, backward, cell)
        .get(2)
        .transpose(1, 2, 0);
  }

  private SpelledCell spelledCell() {
    return new SpelledCell(this, random, SpelledCell.Kind.LSTM, random.nextBoolean());
  }

  /** The second state is the first one a step earlier. */
  private static List<Wire> smoothed(List<Wire> states, Wire x) {
    Wire next = states.get(1).mul(x.sigmoid()).add(x);
    return List.of(next, states.get(0), next.sub(states.get(0)));
  }

  Wire pad(Wire v, long before, long after) {
    return v.apply(
        "Pad", graph().ints(0, 0, before, 0, 0, after), scalar(random.nextInt(2) * 0.5, FLOAT));
  }

  Wire conv(Wire v, int kernel, long dilation, long before, long after) {
    int groups = 1 << random.nextInt(3);
    return v.apply(
        "Conv",
        Map.of(
            "dilations",
            Attribute.ints(dilation),
            "pads",
            Attribute.ints(before, after),
            "group",
            Attribute.of(groups)),
        weights(WIDTH, WIDTH / groups, kernel),
        weights(WIDTH));
  }

  Wire last(Wire v) {
    return random.nextBoolean()
        ? slice(v, 2, -1, END)
        : v.apply("Gather", Map.of("axis", Attribute.of(2)), dimension(v, 2).sub(graph().ints(1)));
  }

  private Wire pool(String operator, Wire v, long before, int countsPadding) {
    Map<String, Attribute> attributes =
        new HashMap<>(Map.of("kernel_shape", Attribute.ints(3), "pads", Attribute.ints(before, 0)));
    if (countsPadding == 1) {
      attributes.put("count_include_pad", Attribute.of(1));
    }
    return v.apply(operator, attributes);
  }
}
