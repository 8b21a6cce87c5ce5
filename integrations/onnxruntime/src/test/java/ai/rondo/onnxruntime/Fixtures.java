package ai.rondo.onnxruntime;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.graph.Wire;
import ai.rondo.internal.plugin.ShimLibrary;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Small models with seeded weights. Every value that flows through them is [T, N, H] or [T, 1, N,
 * H].
 */
final class Fixtures {
  static final int H = 4;

  final GraphBuilder builder = new GraphBuilder("test", 17);
  final Wire x;
  private final ElementType type;
  private final Random random = new Random(1);

  Fixtures(ElementType type) {
    this.type = type;
    this.x = builder.input(ValueInfo.tensor("x", type, "T", "N", "H"));
  }

  static boolean hasShim() {
    return ShimLibrary.isPresent() || Boolean.getBoolean("rondo.native.required");
  }

  Tensor random(int... shape) {
    return Tensor.of(random.doubles(Shapes.size(shape), -0.5, 0.5).toArray(), shape).cast(type);
  }

  Wire weight(int... shape) {
    return builder.constant("w", random(shape));
  }

  /** Adds a named node with one output. */
  Wire node(
      GraphBuilder graph,
      String operator,
      String name,
      Map<String, Attribute> attributes,
      Wire... inputs) {
    Node node =
        Node.of(operator, Stream.of(inputs).map(Wire::name).toList(), List.of(name + "_out"));
    return graph.add(node.withName(name).withAttributes(attributes)).get(0);
  }

  /** Adds a recurrent layer of H units, named after its operator, and returns its Y. */
  Wire layer(String operator, Wire input, Map<String, Attribute> attributes) {
    int gates = Map.of("RNN", 1, "GRU", 3, "LSTM", 4).get(operator);
    return node(
        builder,
        operator,
        operator.toLowerCase(Locale.ROOT),
        attributes,
        input,
        weight(1, gates * H, H),
        weight(1, gates * H, H));
  }

  Wire layer(String operator, Wire input) {
    return layer(operator, input, Map.of("hidden_size", Attribute.of(H)));
  }

  Wire sru(GraphBuilder graph, String name, Wire input) {
    return node(
        graph,
        "ai.rondo::SRU",
        name,
        Map.of("hidden_size", Attribute.of(H)),
        input,
        weight(1, 3 * H, H));
  }

  Wire normalized(int rows, int columns) {
    return node(
        builder, "ai.rondo::WeightNorm", "norm", Map.of(), weight(rows, columns), weight(rows));
  }

  /** Adds an operator that Rondo lacks. It changes only the value 99, which no test has. */
  Wire foreign(GraphBuilder graph, Wire input) {
    return graph.op(
        "ai.onnx.ml::Imputer",
        Map.of(
            "imputed_value_floats", Attribute.reals(0), "replaced_value_float", Attribute.of(99f)),
        input);
  }

  /** Starts a loop's body. The caller adds one carried value to its inputs and outputs. */
  GraphBuilder loopBody() {
    GraphBuilder body = builder.subgraph("body");
    body.input(ValueInfo.tensor("i", ElementType.INT64));
    body.output(
        body.input(ValueInfo.tensor("go", ElementType.BOOL)),
        ValueInfo.tensor("again", ElementType.BOOL));
    return body;
  }

  /** Adds a loop whose carried value starts as x. */
  Wire loop(GraphBuilder body, Wire trips) {
    Wire yes = builder.constant("yes", Tensor.of(new boolean[] {true}));
    return node(builder, "Loop", "loop", Map.of("body", Attribute.of(body.build())), trips, yes, x);
  }

  Wire trips(long count) {
    return builder.constant("trips", Tensor.of(new long[] {count}));
  }

  ValueInfo declare(String name) {
    return ValueInfo.of(name, new ValueType.OfTensor(type, null));
  }

  /** Returns the model whose outputs are these wires, as y0, y1 and so on. */
  Model model(Wire... outputs) {
    for (int i = 0; i < outputs.length; i++) {
      builder.output(outputs[i], declare("y" + i));
    }
    return builder.buildModel();
  }

  Map<String, Tensor> inputs() {
    return Map.of("x", random(5, 2, H));
  }
}
