package ai.rondo.internal.autodiff;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import ai.rondo.internal.autodiff.rules.Backward;
import ai.rondo.internal.autodiff.rules.Emitter;
import ai.rondo.internal.autodiff.rules.Rules;
import ai.rondo.internal.graph.Graphs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The backward pass of one graph, whose nodes are in order and whose names are unique across
 * scopes. It visits only nodes that lie on a path from a source to a seeded value.
 */
final class ReversePass {
  private final GraphBuilder builder;
  private final Set<String> active;
  private final Set<String> independent;
  private final Map<String, Wire> gradients = new HashMap<>();

  /**
   * Starts a pass that emits into a builder.
   *
   * @param active the values that depend on a source; see {@link #activeValues}
   * @param independent the values at which gradients stop, even if a node computes them
   */
  ReversePass(GraphBuilder builder, Set<String> active, Set<String> independent) {
    this.builder = builder;
    this.active = active;
    this.independent = independent;
  }

  /** Returns the sources and, at every depth, the values that depend on them differentiably. */
  static Set<String> activeValues(
      Graph graph, Collection<String> sources, Set<String> independent, int opset) {
    Set<String> active = new HashSet<>(sources);
    spread(graph, active, independent, opset);
    return active;
  }

  private static void spread(Graph graph, Set<String> active, Set<String> independent, int opset) {
    for (Node node : graph.nodes()) {
      if (Collections.disjoint(active, Graphs.reads(node))) {
        continue;
      }
      List<Graph> branches = node.operator().equals("If") ? Graphs.subgraphs(node) : List.of();
      branches.forEach(branch -> spread(branch, active, independent, opset));
      for (int i = 0; i < node.outputs().size(); i++) {
        boolean moves =
            branches.isEmpty()
                ? Rules.isDifferentiable(node, i, opset)
                : anyActive(branches, i, active);
        if (moves && !node.output(i).isEmpty() && !independent.contains(node.output(i))) {
          active.add(node.output(i));
        }
      }
    }
  }

  private static boolean anyActive(List<Graph> branches, int output, Set<String> active) {
    return branches.stream()
        .anyMatch(
            branch ->
                output < branch.outputs().size()
                    && active.contains(branch.outputs().get(output).name()));
  }

  /** Starts the pass of a branch. */
  ReversePass inside(String name) {
    return new ReversePass(builder.subgraph(name), active, independent);
  }

  GraphBuilder builder() {
    return builder;
  }

  boolean isActive(String value) {
    return active.contains(value);
  }

  /** Adds to a value's gradient. */
  void accumulate(String value, Wire gradient) {
    if (active.contains(value)) {
      gradients.merge(value, builder.wire(gradient.name()), Wire::add);
    }
  }

  /** Returns a value's gradient, which is zero if nothing that was seeded depends on it. */
  Wire gradient(String value) {
    Wire gradient = gradients.get(value);
    return gradient != null ? gradient : new Emitter(builder).fill(0, builder.wire(value));
  }

  /**
   * Emits the backward pass, and returns the forward graph with the nodes that must save something
   * for it replaced.
   */
  Graph run(Graph graph) {
    List<Node> nodes = new ArrayList<>(graph.nodes());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      Node node = nodes.get(i);
      Map<String, Wire> incoming = new HashMap<>();
      for (int k = 0; k < node.outputs().size(); k++) {
        String output = node.output(k);
        // A source may be made by a node that passes nothing on, such as Floor.
        if (gradients.containsKey(output)
            && !independent.contains(output)
            && Rules.isDifferentiable(node, k, builder.opset())) {
          incoming.put(output, gradient(output));
        }
      }
      if (!incoming.isEmpty() && !Collections.disjoint(active, Graphs.reads(node))) {
        nodes.set(
            i,
            node.operator().equals("If")
                ? IfRule.apply(this, node, incoming)
                : applyRule(node, incoming));
      }
    }
    return graph.withNodes(nodes);
  }

  private Node applyRule(Node node, Map<String, Wire> incoming) {
    Backward.Result result = Backward.of(builder, node, incoming, active);
    result.gradients().forEach((input, gradient) -> accumulate(node.input(input), gradient));
    return result.forward();
  }
}
