package ai.rondo.graph;

import ai.rondo.internal.graph.Names;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Builds a graph, making up names and checking each node's arity as it is added.
 *
 * <pre>{@code
 * GraphBuilder builder = new GraphBuilder("dense", 17);
 * Wire x = builder.input(ValueInfo.tensor("x", FLOAT, "N", "4"));
 * builder.output(x.matMul(builder.constant("w", w)).tanh(), ValueInfo.tensor("y", FLOAT, "N", "2"));
 * Model model = builder.buildModel();
 * }</pre>
 */
public final class GraphBuilder {
  private final String name;
  private final int opset;
  private final Names names;
  private final Set<String> domains;
  private final List<ValueInfo> inputs = new ArrayList<>();
  private final List<ValueInfo> outputs = new ArrayList<>();
  private final Map<String, Tensor> initializers = new LinkedHashMap<>();
  private final List<Node> nodes = new ArrayList<>();

  /** Starts an empty graph for a standard opset. */
  public GraphBuilder(String name, int opset) {
    this(name, opset, new Names(), new TreeSet<>());
  }

  private GraphBuilder(String name, int opset, Names names, Set<String> domains) {
    this.name = name;
    this.opset = opset;
    this.names = names;
    this.domains = domains;
  }

  /** Starts a subgraph, which may use this graph's wires and never reuses its names. */
  public GraphBuilder subgraph(String subgraphName) {
    return new GraphBuilder(subgraphName, opset, names, domains);
  }

  /** Returns the standard opset that the graph is written for. */
  public int opset() {
    return opset;
  }

  /** Returns this name if it is still free, or else a similar one, and marks it as taken. */
  public String freshName(String preferredName) {
    return names.fresh(preferredName);
  }

  /** Adds an input. */
  public Wire input(ValueInfo input) {
    inputs.add(input);
    return wire(input.name());
  }

  /**
   * Returns a wire for a value that is defined elsewhere, or, given {@code ""}, for an omitted
   * input.
   */
  public Wire wire(String valueName) {
    names.reserve(valueName);
    return new Wire(this, valueName);
  }

  /** Adds an initializer, under this name if it is still free. */
  public Wire constant(String preferredName, Tensor value) {
    String valueName = names.fresh(preferredName);
    initializers.put(valueName, value);
    return new Wire(this, valueName);
  }

  /** Adds a list of int64 constants, such as axes or a shape. */
  public Wire ints(long... values) {
    return constant("ints", Tensor.of(values, values.length));
  }

  /** Adds a node with one output and no attributes. */
  public Wire op(String operator, Wire... operands) {
    return op(operator, Map.of(), operands);
  }

  /** Adds a node with one output. */
  public Wire op(String operator, Map<String, Attribute> attributes, Wire... operands) {
    return op(operator, attributes, 1, List.of(operands)).get(0);
  }

  /**
   * Adds a node with any number of outputs. Write another domain's operator as {@code
   * ai.rondo::SRU}.
   */
  public List<Wire> op(
      String operator, Map<String, Attribute> attributes, int outputCount, List<Wire> operands) {
    Node node = Node.of(operator, operands.stream().map(Wire::name).toList(), List.of());
    List<String> results = new ArrayList<>();
    for (int i = 0; i < outputCount; i++) {
      results.add(names.fresh(node.opType()));
    }
    // Sorted, so that the same program always writes the same bytes.
    return add(node.withOutputs(results).withAttributes(new TreeMap<>(attributes)));
  }

  /** Adds a node whose values are already named, and returns its outputs. */
  public List<Wire> add(Node node) {
    Schemas.find(node.domain(), node.opType(), node.domain().isEmpty() ? opset : 1)
        .ifPresent(schema -> schema.checkArity(node));
    nodes.add(node);
    domains.add(node.domain());
    return node.outputs().stream().map(this::wire).toList();
  }

  /** Makes a wire an output, under the declared name. */
  public void output(Wire value, ValueInfo output) {
    if (!value.name().equals(output.name())) {
      add(Node.of("Identity", List.of(value.name()), List.of(output.name())));
    }
    outputs.add(output);
  }

  /** Returns the graph so far. */
  public Graph build() {
    return new Graph(name, inputs, outputs, initializers, nodes, Extras.none());
  }

  /** Returns the graph as a model that imports version 1 of every other domain that it uses. */
  public Model buildModel() {
    Model model = Model.of(build(), opset);
    for (String domain : domains) {
      model = domain.isEmpty() ? model : model.withOpset(domain, 1);
    }
    return model;
  }
}
