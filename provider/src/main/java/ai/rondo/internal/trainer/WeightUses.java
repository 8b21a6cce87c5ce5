package ai.rondo.internal.trainer;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.schema.Description;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the nodes that compute with a constant, past those that only rearrange it. */
final class WeightUses {
  /**
   * One place where a constant is used.
   *
   * @param node the node
   * @param input the position among its inputs
   */
  record Use(Node node, int input) {}

  private final Map<String, List<Use>> readers = new HashMap<>();

  /** Indexes a normalized graph, subgraphs included. */
  WeightUses(Graph graph) {
    for (Node node : Graphs.allNodes(graph)) {
      for (int i = 0; i < node.inputs().size(); i++) {
        readers.computeIfAbsent(node.input(i), name -> new ArrayList<>()).add(new Use(node, i));
      }
    }
    readers.remove("");
  }

  /** Returns the nodes that read a value as it is. */
  List<Use> direct(String value) {
    return readers.getOrDefault(value, List.of());
  }

  List<Use> of(String constant) {
    List<Use> uses = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    Deque<String> forms = new ArrayDeque<>(List.of(constant));
    while (!forms.isEmpty()) {
      for (Use use : direct(forms.remove())) {
        if (passesOn(use)) {
          use.node().outputs().stream().filter(seen::add).forEach(forms::add);
        } else if (!Nodes.readsShapeOnly(use.node())) {
          uses.add(use);
        }
      }
    }
    return uses;
  }

  private static boolean passesOn(Use use) {
    String operator = use.node().operator();
    return operator.equals("Concat")
        || (use.input() == 0
            && Description.of(use.node()).rearranges()
            && !operator.equals("Gather"));
  }
}
