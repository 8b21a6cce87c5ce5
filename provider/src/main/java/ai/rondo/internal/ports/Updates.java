package ai.rondo.internal.ports;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the values that update an input as a cell does its state: they keep a share of each element
 * and add something new, as in {@code z * h + (1 - z) * n} or a running mean. An input that only
 * steers the model, such as a speaker's embedding, is not used in that way.
 */
final class Updates {
  /** For each value, the inputs whose elements it holds, moved or with something added. */
  private final Map<String, Set<String>> summed = new HashMap<>();

  /** For each value, the inputs of which it holds a share. */
  private final Map<String, Set<String>> shared = new HashMap<>();

  /** For each value, the inputs to a share of which another input has added something. */
  private final Map<String, Set<String>> updated = new HashMap<>();

  /** The values that are made from a sigmoid or a decay, and so can be such a share. */
  private final Set<String> gates = new HashSet<>();

  /** The values that are the tanh of an update, and those that a gate has then let through. */
  private final Set<String> squashed = new HashSet<>();

  private final Set<String> cellOutputs = new HashSet<>();
  private final Flow flow;

  Updates(Graph graph, List<String> inputs, Flow flow) {
    this.flow = flow;
    inputs.forEach(input -> summed.put(input, Set.of(input)));
    visit(graph);
  }

  boolean updates(String input, String value) {
    return updated.getOrDefault(value, Set.of()).contains(input);
  }

  /** Returns whether a value is made as an LSTM makes h from c. */
  boolean isCellOutput(String value) {
    return cellOutputs.contains(value);
  }

  private void visit(Graph graph) {
    for (Node node : graph.nodes()) {
      if (node.operator().equals("If")) {
        List<Graph> branches = Graphs.subgraphs(node);
        branches.forEach(this::visit);
        for (int i = 0; i < node.outputs().size(); i++) {
          int at = i;
          move(branches.stream().map(one -> one.outputs().get(at).name()).toList(), node.output(i));
        }
      } else {
        node.outputs().stream().filter(name -> !name.isEmpty()).forEach(name -> visit(node, name));
      }
    }
  }

  private void visit(Node node, String result) {
    List<String> operands = node.inputs();
    switch (node.operator()) {
      case "Sigmoid", "HardSigmoid", "Exp" -> gates.add(result);
      case "Tanh" -> {
        if (!Flow.union(updated, operands).isEmpty()) {
          squashed.add(result);
        }
      }
      case "Add", "Sub", "Sum" -> add(operands, result);
      case "Mul" -> multiply(node.input(0), node.input(1), result);
      default -> move(Flow.movedInputs(node), result);
    }
  }

  private void move(List<String> operands, String result) {
    for (Map<String, Set<String>> inputs : List.of(summed, shared, updated)) {
      inputs.put(result, Flow.union(inputs, operands));
    }
    for (Set<String> values : List.of(gates, squashed, cellOutputs)) {
      if (!Collections.disjoint(values, operands)) {
        values.add(result);
      }
    }
  }

  private void add(List<String> operands, String result) {
    Set<String> causes = flow.causesOf(result);
    summed.put(result, Flow.union(summed, operands));
    shared.put(result, Flow.union(shared, operands));
    updated.put(result, causes.size() > 1 ? Flow.union(shared, operands) : Set.of());
    if (operands.stream().allMatch(this::isShare)) {
      gates.add(result);
    }
  }

  private void multiply(String a, String b, String result) {
    Set<String> scaled = new HashSet<>();
    for (List<String> order : List.of(List.of(a, b), List.of(b, a))) {
      List<String> other = order.subList(1, 2);
      if (isShare(order.get(0))) {
        scaled.addAll(Flow.union(summed, other));
        scaled.addAll(Flow.union(shared, other));
        if (gates.contains(order.get(0)) && squashed.containsAll(other)) {
          cellOutputs.add(result);
        }
      }
    }
    shared.put(result, scaled);
    if (isShare(a) && isShare(b)) {
      gates.add(result);
    }
  }

  private boolean isShare(String value) {
    return gates.contains(value) || flow.causesOf(value).isEmpty();
  }
}
