package ai.rondo.internal.stream;

import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The outputs that a stream feeds back to inputs, and the nodes whose state they hand on. This
 * follows names alone, and so costs much less than an analysis of axes.
 */
final class Pairs {
  /** For a stream that feeds nothing back. */
  static final Pairs NONE =
      new Pairs(
          new Graph("", List.of(), List.of(), Map.of(), List.of(), Extras.none()), new TreeMap<>());

  /** In the order in which a stream holds these states. */
  final SortedMap<String, String> inputToOutput;

  private final Graph graph;

  /** The values that are made from a state input, with no recurrent node in between. */
  private final Set<String> fromStates;

  /** The values that a state output is made from, with no recurrent node in between. */
  private final Set<String> intoStates;

  /** Follows pairs through a graph whose nodes are in order. */
  Pairs(Graph graph, SortedMap<String, String> inputToOutput) {
    this.graph = graph;
    this.inputToOutput = inputToOutput;
    fromStates = new HashSet<>(inputToOutput.keySet());
    intoStates = new HashSet<>(inputToOutput.values());
    List<Node> nodes = graph.nodes();
    for (Node node : nodes) {
      if (passesOn(node) && !Collections.disjoint(fromStates, Graphs.reads(node))) {
        fromStates.addAll(node.outputs());
      }
    }
    fromStates.remove("");
    for (int i = nodes.size() - 1; i >= 0; i--) {
      if (passesOn(nodes.get(i)) && feedsAState(nodes.get(i))) {
        intoStates.addAll(Graphs.reads(nodes.get(i)));
        intoStates.remove("");
      }
    }
  }

  private static boolean passesOn(Node node) {
    return stateCount(node) == 0 && !Nodes.readsShapeOnly(node);
  }

  /** Returns how many states a recurrent node or a Scan has; any other node has none. */
  static int stateCount(Node node) {
    return node.operator().equals("Scan")
        ? node.inputs().size() - (int) Nodes.integer(node, "num_scan_inputs", 0)
        : Recurrence.states(node).size();
  }

  /** Returns whether a state output is made from a result of this node. */
  boolean feedsAState(Node node) {
    return !Collections.disjoint(intoStates, node.outputs());
  }

  /** Returns whether the pairs hand on one of the states of a recurrent node or a Scan. */
  boolean covers(Node node, int state) {
    int first = Recurrence.hasStates(node) ? Recurrence.initialInput(node, state) : state;
    return fromStates.contains(node.input(first)) && feedsAState(node);
  }

  /**
   * Returns whether the pairs hand on all that a node needs from the step before: each state of a
   * recurrent node or a Scan, the frames that a Concat joins in front, or what happens in a
   * subgraph.
   */
  boolean covers(Node node) {
    if (stateCount(node) > 0) {
      return IntStream.range(0, stateCount(node)).allMatch(i -> covers(node, i));
    }
    if (node.operator().equals("Concat")) {
      return fromStates.contains(node.input(0));
    }
    return !Graphs.subgraphs(node).isEmpty() && liesBetween(node) && !splitsLoop(node);
  }

  private boolean liesBetween(Node node) {
    return !Collections.disjoint(fromStates, Graphs.reads(node)) && feedsAState(node);
  }

  /**
   * Returns whether the pairs hand on some of a Loop's states and not the others. A value that the
   * Loop carries is a state if its body changes it and multiplies it, unlike a counter or a list.
   */
  boolean splitsLoop(Node node) {
    if (!node.operator().equals("Loop") || !liesBetween(node)) {
      return false;
    }
    Graph body = Nodes.body(node, "body");
    for (int i = 2; i < node.inputs().size(); i++) {
      String value = body.inputs().get(i).name();
      Node last = Graphs.producers(body).get(body.outputs().get(i - 1).name());
      boolean changes =
          last != null && !(last.operator().equals("Identity") && last.input(0).equals(value));
      if (changes
          && !fromStates.contains(node.input(i))
          && Graphs.anyNode(
              body.nodes(),
              reader ->
                  reader.operator().matches("Mul|MatMul|Gemm|Conv")
                      && reader.inputs().contains(value))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns whether the states only start recurrent nodes and Scans, or are past frames for
   * convolutions and pools. Any other use, such as a cache of attention or a running mean, is the
   * author's own way to deal with time, which the analysis would take for mixing.
   */
  boolean arePlain() {
    Set<String> held = new HashSet<>(inputToOutput.keySet());
    for (Node node : graph.nodes()) {
      if (Nodes.readsShapeOnly(node) || Collections.disjoint(held, Graphs.reads(node))) {
        continue;
      }
      Description description = Description.of(node);
      if (description.rearranges() || description.rule() == AxisRule.CONCAT) {
        held.addAll(node.outputs());
        held.remove("");
      } else if (!Recurrence.takesPast(node)
          && !Set.of(AxisRule.RECURRENT, AxisRule.SCAN, AxisRule.CONV, AxisRule.POOL)
              .contains(description.rule())) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns whether the next states may be made for one length of chunk only. They are not, if each
   * is the final state of a recurrent node or a Scan, and the states are used for nothing else.
   */
  boolean mayNeedOneLength() {
    return !arePlain()
        || graph.nodes().stream()
            .anyMatch(node -> node.operator().equals("Concat") && covers(node));
  }

  /** Returns the names of the outputs that are no states. */
  List<String> results() {
    return Graphs.names(graph.outputs()).stream()
        .filter(name -> !inputToOutput.containsValue(name))
        .toList();
  }
}
