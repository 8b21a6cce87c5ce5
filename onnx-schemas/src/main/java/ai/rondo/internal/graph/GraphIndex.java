package ai.rondo.internal.graph;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What can be told about the values of a graph, and of the graphs around it, without running
 * anything. A method returns null for what it cannot tell.
 */
public final class GraphIndex {
  private final @Nullable GraphIndex outer;
  private final Map<String, Integer> opsets;
  private final Graph graph;
  private final Map<String, ValueInfo> inputs = new HashMap<>();
  private final Map<String, Tensor> initializers;
  private final Map<String, Node> producers = new HashMap<>();
  private final Map<String, Integer> reads = new HashMap<>();
  private @Nullable ValueTypes types;

  /** Indexes a model's main graph. */
  public GraphIndex(Model model) {
    this(null, model.opsets(), model.graph());
  }

  private GraphIndex(@Nullable GraphIndex outer, Map<String, Integer> opsets, Graph graph) {
    this.outer = outer;
    this.opsets = opsets;
    this.graph = graph;
    initializers = new LinkedHashMap<>(graph.initializers());
    for (ValueInfo input : graph.inputs()) {
      inputs.put(input.name(), input);
    }
    for (ValueInfo output : graph.outputs()) {
      countRead(output.name(), 1);
    }
    for (Node node : graph.nodes()) {
      add(node);
    }
  }

  /** Indexes a subgraph of one of this graph's nodes. */
  public GraphIndex inside(Graph subgraph) {
    return new GraphIndex(this, opsets, subgraph);
  }

  /** Returns the graph as it was indexed. */
  public Graph graph() {
    return graph;
  }

  /** Returns the version of a domain that the model imports, or else 0. */
  public int opset(String domain) {
    return opsets.getOrDefault(domain, 0);
  }

  /** Returns the node of this graph that makes a value. */
  public @Nullable Node producer(String value) {
    return producers.get(value);
  }

  /** Returns how often this graph reads a value: in nodes, in their subgraphs, and as an output. */
  public int reads(String value) {
    return reads.getOrDefault(value, 0);
  }

  /** Returns the declaration of a value that is an input of this graph. */
  public @Nullable ValueInfo input(String value) {
    return inputs.get(value);
  }

  /** Returns the contents of a value that no caller can change, which an input's default is not. */
  public @Nullable Tensor constant(String value) {
    GraphIndex owner = owner(value);
    Node node = owner.producers.get(value);
    if (node != null) {
      return ConstantNodes.isReadable(node) ? ConstantNodes.valueOf(node) : null;
    }
    return owner.inputs.containsKey(value) ? null : owner.initializers.get(value);
  }

  /** Returns a value's element type. */
  public @Nullable ElementType elementType(String value) {
    ValueType.OfTensor type = type(value);
    return type == null ? null : type.elementType();
  }

  /** Returns the dimensions of an input, of a constant, or of a copy of either. */
  public @Nullable List<Dimension> shape(String value) {
    ValueType.OfTensor type = type(value);
    return type == null ? null : type.shape();
  }

  /** Returns the value whose elements were only picked, moved or cast to make this one. */
  public String origin(String value) {
    String origin = value;
    // The bound ends the walk in a damaged graph that has a cycle.
    for (int left = producers.size(); left > 0; left--) {
      Node node = producers.get(origin);
      if (node == null || !Description.of(node).rearranges()) {
        break;
      }
      origin = node.input(0);
    }
    return origin;
  }

  /** Returns whether a value is left out or is sure to be all zeros. */
  public boolean isZero(String value) {
    String origin = origin(value);
    Node node = producers.get(origin);
    Tensor elements = constant(origin);
    if (node != null && node.operator().equals("ConstantOfShape")) {
      if (!(node.attributes().get("value") instanceof Attribute.Constant fill)) {
        return true;
      }
      elements = fill.value();
    }
    return value.isEmpty()
        || (elements != null
            && elements.type() != ElementType.STRING
            && Arrays.stream(elements.toDoubleArray()).allMatch(element -> element == 0));
  }

  /**
   * Returns a list that is an attribute in old opsets and an input in new ones. It is empty if the
   * node has neither, and null if it is computed.
   */
  public @Nullable List<Long> integers(Node node, String attribute, int input) {
    if (node.input(input).isEmpty()) {
      return Nodes.integers(node, attribute);
    }
    Tensor constant = constant(node.input(input));
    if (constant == null || constant.type() != ElementType.INT64) {
      return null;
    }
    List<Long> values = new ArrayList<>();
    for (long value : constant.toLongArray()) {
      values.add(value);
    }
    return values;
  }

  /** Types are worked out at the first question, as opening a model asks none. */
  ValueType.@Nullable OfTensor type(String value) {
    GraphIndex owner = owner(value);
    ValueTypes known = owner.types;
    if (known == null) {
      known = new ValueTypes(owner);
      owner.types = known;
      known.infer();
    }
    return known.get(value);
  }

  Map<String, Tensor> initializers() {
    return initializers;
  }

  void add(Node node) {
    for (String output : node.outputs()) {
      if (!output.isEmpty()) {
        producers.put(output, node);
      }
    }
    for (String value : Graphs.reads(node)) {
      countRead(value, 1);
    }
  }

  /** Changes the number of a value's readers, and returns how many it then has. */
  int countRead(String value, int change) {
    int count = reads(value) + change;
    reads.put(value, count);
    return count;
  }

  private GraphIndex owner(String value) {
    boolean defines =
        producers.containsKey(value)
            || initializers.containsKey(value)
            || inputs.containsKey(value);
    return outer == null || defines ? this : outer.owner(value);
  }
}
