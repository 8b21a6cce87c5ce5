package ai.rondo.internal.plugin;

import ai.rondo.graph.Node;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.schema.Domains;
import ai.rondo.tensor.ElementType;
import java.util.BitSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Decides which of a graph's nodes Rondo takes, and in which groups. */
final class Claims {
  private static final Set<String> LAYERS = Set.of("Conv", "ConvTranspose", "Gemm", "MatMul");

  private static final Set<String> REARRANGING =
      Set.of(
          "Concat",
          "Gather",
          "Identity",
          "Reshape",
          "Slice",
          "Split",
          "Squeeze",
          "Transpose",
          "Unsqueeze");

  /**
   * A call into Rondo, and each tensor that it copies, costs about as much as Rondo saves on so
   * many light nodes.
   */
  private static final int NODES_PER_CROSSING = 2;

  private final HostGraph graph;
  private final IdentityHashMap<HostNode, Integer> positions = new IdentityHashMap<>();

  Claims(HostGraph graph) {
    this.graph = graph;
    graph.nodes.forEach(node -> positions.put(node, positions.size()));
  }

  /** Returns groups of all that Rondo runs, less the islands that are not worth the crossing. */
  List<Group> all() {
    if (ByteLayers.abound(graph)) {
      return needed(/* allRecurrent= */ true);
    }
    BitSet claimed = new BitSet();
    positions.forEach((node, position) -> claimed.set(position, node.runnable()));
    while (true) {
      Partitioner partitioner = new Partitioner(graph.nodes, claimed);
      BitSet declined = new BitSet();
      boolean wholeModel = graph.isMain && claimed.cardinality() == graph.nodes.size();
      for (Group island : groups(partitioner.islands())) {
        (wholeModel || isWorthCrossing(island) ? stranded(island) : island.nodes())
            .forEach(node -> declined.set(Objects.requireNonNull(positions.get(node))));
      }
      if (declined.isEmpty()) {
        return groups(partitioner.stages());
      }
      claimed.andNot(declined);
    }
  }

  /** Returns the nodes that would have to pass a value which cannot cross. */
  private static List<HostNode> stranded(Group group) {
    Set<HostValue> stuck = new HashSet<>(group.inputs());
    stuck.addAll(group.outputs());
    stuck.removeIf(HostValue::canCross);
    return group.nodes().stream()
        .filter(
            node ->
                Stream.concat(node.reads().stream(), node.results().stream())
                    .anyMatch(stuck::contains))
        .toList();
  }

  private static boolean isWorthCrossing(Group island) {
    List<Node> nodes = HostNode.withNested(island.nodes());
    return nodes.stream().anyMatch(node -> isOwn(node) || stepsThroughTime(node))
        || nodes.size() >= NODES_PER_CROSSING * (1 + island.crossings());
  }

  private static boolean stepsThroughTime(Node node) {
    return Description.of(node).rule() == AxisRule.RECURRENT
        || node.opType().endsWith("LSTM")
        || node.operator().equals("Loop")
        || node.operator().equals("Scan");
  }

  private static boolean isOwn(Node node) {
    return node.domain().equals(Domains.RONDO);
  }

  /**
   * Returns the connected groups of the nodes that onnxruntime cannot run, and if asked, of the
   * other recurrent ones.
   *
   * <p>onnxruntime cannot fold a WeightNorm of constants, and would take its result for a new
   * weight in every run. So the nodes that rearrange that result, and the layers that use it, are
   * claimed with it.
   */
  List<Group> needed(boolean allRecurrent) {
    BitSet claimed = new BitSet();
    Set<String> weights = new HashSet<>();
    for (int i = 0; i < graph.nodes.size(); i++) {
      HostNode host = graph.nodes.get(i);
      Node node = host.node();
      if (!host.runnable() || !host.reads().stream().allMatch(HostValue::canCross)) {
        continue;
      }
      boolean readsWeights = host.reads().stream().anyMatch(read -> weights.contains(read.name()));
      boolean makesWeights =
          host.reads().stream().allMatch(read -> read.constant() || weights.contains(read.name()))
              && (isOwn(node)
                  ? node.opType().equals("WeightNorm")
                  : readsWeights && REARRANGING.contains(node.opType()));
      if (makesWeights) {
        weights.addAll(node.outputs());
      }
      boolean recurrent =
          Recurrence.isStandard(node) && (allRecurrent || readsWeights || needsRondo(host));
      claimed.set(
          i,
          isOwn(node)
              || makesWeights
              || recurrent
              || (readsWeights && LAYERS.contains(node.opType())));
    }
    return groups(new Partitioner(graph.nodes, claimed).islands());
  }

  private static boolean needsRondo(HostNode host) {
    Node node = host.node();
    return node.opType().equals("RNN")
        || Recurrence.timeAxis(node) == 1
        || !node.attributes().containsKey("hidden_size")
        || (host.reads().get(0).type() instanceof ValueType.OfTensor x
            && x.elementType() == ElementType.DOUBLE);
  }

  private List<Group> groups(List<List<HostNode>> members) {
    return members.stream().map(nodes -> Group.of(nodes, graph)).toList();
  }
}
