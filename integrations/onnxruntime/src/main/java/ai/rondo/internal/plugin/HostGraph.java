package ai.rondo.internal.plugin;

import ai.rondo.error.RondoException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.SupportCheck;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.plan.InputTypes;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A graph or subgraph that onnxruntime offers, in Rondo's terms.
 *
 * <p>onnxruntime offers a node's subgraphs before the node, when nothing says yet whether Rondo
 * will take the node whole. So Rondo claims inside them as in any graph, and this class puts the
 * nodes of each such partition back when it reads the node around them.
 */
final class HostGraph {
  final List<HostNode> nodes;
  final Set<String> outputs;
  final boolean isMain;

  /** The inputs whose declared shapes onnxruntime holds each run to. */
  final Set<String> checkedInputs;

  private final Map<String, Integer> opsets = new LinkedHashMap<>();
  private final Environment environment = Environment.plain();
  private final long sessionOptions;
  private final Map<String, FusedNode> compiled;
  private final boolean entersSubgraphs;

  /**
   * Reads a graph.
   *
   * @param compiled the partitions so far, by the names of their fused nodes
   * @param entersSubgraphs whether a node that has subgraphs may count as runnable
   */
  HostGraph(
      long graph, long sessionOptions, Map<String, FusedNode> compiled, boolean entersSubgraphs) {
    this.sessionOptions = sessionOptions;
    this.compiled = compiled;
    this.entersSubgraphs = entersSubgraphs;
    long[] imports = Shim.graphOpsets(graph);
    for (int i = 0, count = imports.length / 2; i < count; i++) {
      opsets.put(Shim.text(imports[i]), (int) imports[count + i]);
    }
    // In a later opset, Rondo still runs the operators that have not changed since its own.
    opsets.computeIfPresent("", (domain, opset) -> Math.min(opset, Schemas.MAX_OPSET));
    opsets.put(Domains.RONDO, 1);
    isMain = Shim.graphParent(graph) == 0;
    checkedInputs = isMain ? Set.copyOf(HostValue.names(Shim.graphInputs(graph))) : Set.of();
    outputs = Set.copyOf(HostValue.names(Shim.graphOutputs(graph)));
    nodes = Arrays.stream(Shim.graphNodes(graph)).mapToObj(this::offered).toList();
  }

  /**
   * Returns a model of a part of this graph. Of all that onnxruntime imports, it keeps what it
   * uses.
   */
  Model model(Graph part) {
    Model model = Model.of(part, opsets.getOrDefault("", Schemas.MAX_OPSET));
    for (Node node : Graphs.allNodes(part)) {
      if (!model.opsets().containsKey(node.domain())) {
        model = model.withOpset(node.domain(), opsets.getOrDefault(node.domain(), 1));
      }
    }
    return model;
  }

  /** Returns whether {@code addInitializer} replaces an initializer. Only a run shows with what. */
  boolean isAdded(HostValue initializer) {
    return Shim.sessionHasInitializer(sessionOptions, Shim.valueName(initializer.handle()));
  }

  private HostNode offered(long handle) {
    List<HostValue> inputs = HostValue.readAll(Shim.nodeInputs(handle));
    List<HostValue> reads = new ArrayList<>(inputs);
    reads.addAll(HostValue.readAll(Shim.nodeCaptures(handle)));
    List<HostValue> results = HostValue.readAll(Shim.nodeOutputs(handle));
    List<String> inner = new ArrayList<>();
    try {
      Node node = read(handle, inputs, results, inner);
      Graph alone = new Graph("", List.of(), List.of(), Map.of(), List.of(node), Extras.none());
      // No other provider can run Rondo's own operators, so their faults are left for the load.
      boolean runnable =
          node.domain().equals(Domains.RONDO)
              || new SupportCheck(model(alone), environment).allProblems().isEmpty();
      return new HostNode(handle, node, reads, results, runnable, inner);
    } catch (RondoException | OutOfMemoryError notForRondo) {
      return new HostNode(handle, wiring(handle), reads, results, false, List.of());
    }
  }

  /** Returns a node without its attributes. */
  static Node wiring(long handle) {
    return new Node(
        Shim.text(Shim.nodeName(handle)),
        Shim.text(Shim.nodeDomain(handle)),
        Shim.text(Shim.nodeOperator(handle)),
        "",
        HostValue.names(Shim.nodeInputs(handle)),
        HostValue.names(Shim.nodeOutputs(handle)),
        Map.of(),
        Extras.none());
  }

  /** Returns a node whole, or throws if it is taken, or has a version or type that Rondo lacks. */
  private Node read(
      long handle, List<HostValue> inputs, List<HostValue> results, List<String> inner) {
    Node node = wiring(handle);
    long[] subgraphs = Shim.nodeSubgraphs(handle);
    Schema schema =
        Schemas.find(node.domain(), node.opType(), opsets.getOrDefault(node.domain(), 0))
            .orElse(null);
    if (schema == null
        || schema.version() != Shim.nodeVersion(handle)
        || !Shim.text(Shim.nodeProvider(handle)).isEmpty()
        || (subgraphs.length > 0 && !entersSubgraphs)
        || Stream.concat(inputs.stream(), results.stream())
            .anyMatch(value -> value.type() instanceof ValueType.Unsupported)) {
      throw new UnsupportedModelException(node.label() + " stays with onnxruntime");
    }
    InputTypes.check(
        schema, node.inputs().size(), input -> HostValue.elementType(inputs, node.input(input)));
    Map<String, Attribute> attributes = HostAttributes.of(handle);
    for (int i = 0, count = subgraphs.length / 2; i < count; i++) {
      attributes.put(Shim.text(subgraphs[i]), Attribute.of(body(subgraphs[count + i], inner)));
    }
    return node.withAttributes(attributes);
  }

  private Graph body(long graph, List<String> inner) {
    List<Node> body = new ArrayList<>();
    for (long handle : Shim.graphNodes(graph)) {
      String name = Shim.text(Shim.nodeName(handle));
      FusedNode partition = compiled.get(name);
      if (partition != null) {
        inner.add(name);
        body.addAll(partition.nodes());
      } else {
        List<HostValue> inputs = HostValue.readAll(Shim.nodeInputs(handle));
        body.add(read(handle, inputs, HostValue.readAll(Shim.nodeOutputs(handle)), inner));
      }
    }
    Map<String, Tensor> initializers = new LinkedHashMap<>();
    for (HostValue value : HostValue.readAll(Shim.graphInitializers(graph))) {
      // Only a partition inside the subgraph is passed the added weight, so the node must stay.
      if (isAdded(value)) {
        throw new UnsupportedModelException("addInitializer replaces " + value.name());
      }
      initializers.put(value.name(), value.initializer().toTensor());
    }
    return new Graph(
        "",
        declared(Shim.graphInputs(graph)),
        declared(Shim.graphOutputs(graph)),
        initializers,
        body,
        Extras.none());
  }

  private static List<ValueInfo> declared(long[] values) {
    return HostValue.readAll(values).stream().map(HostValue::withShape).toList();
  }
}
