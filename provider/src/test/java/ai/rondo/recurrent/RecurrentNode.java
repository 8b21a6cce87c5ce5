package ai.rondo.recurrent;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A recurrent node with values for its inputs, from which tests make models. */
final class RecurrentNode {
  static final List<String> KINDS = List.of("RNN", "GRU", "LSTM", "SRU");

  final String kind;
  final int steps;
  final int batch;
  final int features;
  final int hidden;
  final Map<String, Attribute> attributes = new TreeMap<>();

  /** The inputs that are given, by their name in the schema. */
  final Map<String, Tensor> inputs = new LinkedHashMap<>();

  /** The inputs that are initializers. */
  final Set<String> constants = new HashSet<>();

  /** The outputs that are asked for. */
  final List<String> wanted = new ArrayList<>();

  RecurrentNode(String kind, int steps, int batch, int features, int hidden) {
    this.kind = kind;
    this.steps = steps;
    this.batch = batch;
    this.features = features;
    this.hidden = hidden;
    attributes.put("hidden_size", Attribute.of(hidden));
    wanted.addAll(outputNames());
  }

  List<String> inputNames() {
    return switch (kind) {
      case "SRU" -> List.of("X", "W", "B", "sequence_lens", "initial_c", "V", "mask");
      case "LSTM" -> List.of("X", "W", "R", "B", "sequence_lens", "initial_h", "initial_c", "P");
      default -> List.of("X", "W", "R", "B", "sequence_lens", "initial_h");
    };
  }

  List<String> outputNames() {
    return switch (kind) {
      case "SRU" -> List.of("Y", "Y_c", "C");
      case "LSTM" -> List.of("Y", "Y_h", "Y_c");
      default -> List.of("Y", "Y_h");
    };
  }

  RecurrentNode with(String attribute, Attribute value) {
    attributes.put(attribute, value);
    return this;
  }

  RecurrentNode with(String input, Tensor value) {
    inputs.put(input, value);
    return this;
  }

  Tensor input(String name) {
    return Objects.requireNonNull(inputs.get(name));
  }

  String text(String attribute, String fallback) {
    return attributes.get(attribute) instanceof Attribute.Text text ? text.value() : fallback;
  }

  double real(String attribute, double fallback) {
    return attributes.get(attribute) instanceof Attribute.Real real ? real.value() : fallback;
  }

  boolean flag(String attribute) {
    return Attribute.of(1).equals(attributes.get(attribute));
  }

  int directions() {
    return text("direction", "").equals("bidirectional") ? 2 : 1;
  }

  /** Returns the shape of an input or an output. That of W is the one with all its blocks. */
  int[] shapeOf(String name) {
    int d = directions();
    int rows = hidden * (kind.equals("RNN") ? 1 : kind.equals("GRU") ? 3 : 4);
    boolean batchFirst = flag("layout");
    return switch (name) {
      case "X" ->
          batchFirst ? new int[] {batch, steps, features} : new int[] {steps, batch, features};
      case "W" -> new int[] {d, rows, features};
      case "R" -> new int[] {d, rows, hidden};
      case "B" -> new int[] {d, kind.equals("SRU") ? 2 * hidden : 2 * rows};
      case "P" -> new int[] {d, 3 * hidden};
      case "V" -> new int[] {d, 2 * hidden};
      case "mask" -> new int[] {batch, d * hidden};
      case "Y", "C" ->
          batchFirst ? new int[] {batch, steps, d, hidden} : new int[] {steps, d, batch, hidden};
      default -> batchFirst ? new int[] {batch, d, hidden} : new int[] {d, batch, hidden};
    };
  }

  /** Returns the node alone in a model. */
  Model model(ElementType type) {
    GraphBuilder graph = declareInputs(type);
    graph.add(node(kind.equals("SRU") ? "ai.rondo::SRU" : kind, givenInputs(), wantedOutputs()));
    return finish(graph, wanted, type);
  }

  /**
   * Returns a model that takes {@code dY} and so on for the wanted outputs, and gives those outputs
   * and {@code dX} and so on for the named inputs.
   */
  Model gradientModel(ElementType type, List<String> differentiated) {
    GraphBuilder graph = declareInputs(type);
    List<String> forwardOutputs = new ArrayList<>(wantedOutputs());
    forwardOutputs.add("Saved");
    graph.add(node("ai.rondo::" + kind + "Forward", givenInputs(), forwardOutputs));
    List<String> operands = new ArrayList<>(givenInputs());
    operands.add("Saved");
    operands.addAll(select(outputNames(), wanted, "d"));
    wanted.forEach(name -> graph.input(declared("d" + name, type)));
    graph.add(
        node("ai.rondo::" + kind + "Grad", operands, select(inputNames(), differentiated, "d")));
    return finish(
        graph,
        Stream.concat(wanted.stream(), differentiated.stream().map(name -> "d" + name)).toList(),
        type);
  }

  /** Returns the values of the inputs that aren't initializers. */
  Map<String, Tensor> feeds(ElementType type) {
    Map<String, Tensor> feeds = new HashMap<>();
    inputs.forEach(
        (name, value) -> {
          if (!constants.contains(name)) {
            feeds.put(name, typed(value, type));
          }
        });
    return feeds;
  }

  /** Returns the inputs that have a gradient. */
  List<String> differentiable() {
    return inputs.keySet().stream().filter(name -> !name.equals("sequence_lens")).toList();
  }

  private GraphBuilder declareInputs(ElementType type) {
    GraphBuilder graph = new GraphBuilder(kind, 17);
    inputs.forEach(
        (name, value) -> {
          if (constants.contains(name)) {
            graph.constant(name, typed(value, type));
          } else {
            String[] anySizes =
                IntStream.range(0, value.shape().length)
                    .mapToObj(axis -> name + axis)
                    .toArray(String[]::new);
            graph.input(ValueInfo.tensor(name, typed(value, type).type(), anySizes));
          }
        });
    return graph;
  }

  private List<String> givenInputs() {
    return select(inputNames(), inputs.keySet(), "");
  }

  private List<String> wantedOutputs() {
    return select(outputNames(), wanted, "");
  }

  private Node node(String operator, List<String> operands, List<String> results) {
    return Node.of(operator, operands, results).withAttributes(attributes).withName("layer");
  }

  private static Model finish(GraphBuilder graph, List<String> outputs, ElementType type) {
    outputs.forEach(name -> graph.output(graph.wire(name), declared(name, type)));
    return graph.buildModel();
  }

  private static List<String> select(List<String> all, Collection<String> chosen, String prefix) {
    return all.stream().map(name -> chosen.contains(name) ? prefix + name : "").toList();
  }

  private static ValueInfo declared(String name, ElementType type) {
    return ValueInfo.of(name, new ValueType.OfTensor(type, null));
  }

  private static Tensor typed(Tensor value, ElementType type) {
    return value.type().isFloatingPoint() ? value.cast(type) : value;
  }

  @Override
  public String toString() {
    return kind + " " + attributes + " " + inputs + " constants " + constants + " -> " + wanted;
  }
}
