package ai.rondo.internal.ports;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.Description;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows a model's inputs through its nodes, which must be in order. */
final class Flow {

  /** For each value, the inputs whose elements have any effect on it. */
  private final Map<String, Set<String>> causes = new HashMap<>();

  /** For each value, the inputs that it carries on: only moved, or advanced as a node's state. */
  private final Map<String, Set<String>> carried = new HashMap<>();

  /** For each value, the inputs whose own elements it holds, having only moved them. */
  private final Map<String, Set<String>> held = new HashMap<>();

  private final Set<String> initialStates = new HashSet<>();
  private final Set<String> reversed = new HashSet<>();

  /** The inputs whose elements some node uses other than as its initial state. */
  private final Set<String> computedWith = new HashSet<>();

  Flow(Graph graph, List<String> inputs) {
    for (String input : inputs) {
      causes.put(input, Set.of(input));
      carried.put(input, Set.of(input));
      held.put(input, Set.of(input));
    }
    graph.nodes().forEach(this::visit);
  }

  boolean affects(String input, String value) {
    return causesOf(value).contains(input);
  }

  Set<String> causesOf(String value) {
    return causes.getOrDefault(value, Set.of());
  }

  boolean carries(String input, String value) {
    return carried.getOrDefault(value, Set.of()).contains(input);
  }

  /** Returns whether an input is, or holds, a recurrent node's initial state. */
  boolean isInitialState(String input) {
    return initialStates.contains(input);
  }

  /** Returns whether an input is an initial state and nothing else. */
  boolean isOnlyInitialState(String input) {
    return isInitialState(input) && !computedWith.contains(input);
  }

  /** Returns whether an input starts a node that runs backward, whose state cannot be carried. */
  boolean startsReversal(String input) {
    return reversed.contains(input);
  }

  private void visit(Node node) {
    if (node.operator().equals("If")) {
      visitBranches(node);
      return;
    }
    List<String> read = Nodes.readsShapeOnly(node) ? new ArrayList<>() : Graphs.reads(node);
    Set<String> all = union(causes, read);
    Set<String> moved = union(carried, movedInputs(node));
    movedInputs(node).forEach(read::remove);
    for (String output : node.outputs()) {
      define(output, all, moved);
      held.put(output, union(held, movedInputs(node)));
    }
    if (Recurrence.hasStates(node)) {
      for (int state = 0; state < Recurrence.states(node).size(); state++) {
        String first = node.input(Recurrence.initialInput(node, state));
        read.remove(first);
        Set<String> initial = union(carried, List.of(first));
        initialStates.addAll(initial);
        if (Recurrence.stepsBackward(node)) {
          reversed.addAll(initial);
        }
        define(node.output(state + 1), all, initial);
      }
    }
    if (node.operator().matches("Loop|Scan")) {
      // A loop's first results are the last values of what its first operands start.
      int first = node.operator().equals("Loop") ? 2 : 0;
      long end = node.inputs().size() - Nodes.integer(node, "num_scan_inputs", 0);
      for (int i = first; i < end; i++) {
        define(node.output(i - first), all, union(carried, List.of(node.input(i))));
      }
    }
    computedWith.addAll(union(held, read));
  }

  private void visitBranches(Node node) {
    List<Graph> branches = Graphs.subgraphs(node);
    branches.forEach(branch -> branch.nodes().forEach(this::visit));
    for (int i = 0; i < node.outputs().size(); i++) {
      int index = i;
      List<String> results = branches.stream().map(one -> one.outputs().get(index).name()).toList();
      define(node.output(i), union(causes, results), union(carried, results));
      held.put(node.output(i), union(held, results));
    }
  }

  static List<String> movedInputs(Node node) {
    if (node.operator().equals("Concat")) {
      return node.inputs();
    }
    // A cache is often updated by scattering the new frame into it.
    boolean moves = Description.of(node).rearranges() || node.operator().startsWith("Scatter");
    return moves ? List.of(node.input(0)) : List.of();
  }

  private void define(String value, Set<String> from, Set<String> carrying) {
    if (!value.isEmpty()) {
      causes.put(value, from);
      carried.put(value, carrying);
    }
  }

  static Set<String> union(Map<String, Set<String>> sets, List<String> values) {
    Set<String> all = new HashSet<>();
    values.forEach(value -> all.addAll(sets.getOrDefault(value, Set.of())));
    return all;
  }
}
