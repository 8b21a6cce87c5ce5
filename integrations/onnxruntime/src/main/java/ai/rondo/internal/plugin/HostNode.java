package ai.rondo.internal.plugin;

import ai.rondo.graph.Node;
import java.util.List;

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
    List<String> inner) {}
