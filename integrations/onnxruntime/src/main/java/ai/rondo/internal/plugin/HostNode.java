package ai.rondo.internal.plugin;

import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import java.util.List;
import java.util.Map;

/**
 * One of onnxruntime's nodes.
 *
 * @param handle its pointer
 * @param node its operator and wiring, with its attributes and subgraphs if it is runnable
 * @param reads the values that it depends on, its subgraphs' reads included
 * @param results the values that it defines
 * @param runnable whether Rondo can run it, and no provider has it yet
 * @param inner the names of the fused nodes in its subgraphs, whose nodes stand in their place
 */
record HostNode(
    long handle,
    Node node,
    List<HostValue> reads,
    List<HostValue> results,
    boolean runnable,
    List<String> inner) {
  /** Returns some nodes, with those of their subgraphs. */
  static List<Node> withNested(List<HostNode> hosts) {
    List<Node> nodes = hosts.stream().map(HostNode::node).toList();
    return Graphs.allNodes(new Graph("", List.of(), List.of(), Map.of(), nodes, Extras.none()));
  }
}
