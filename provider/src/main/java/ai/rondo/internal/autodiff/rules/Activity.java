package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/**
 * The values, at every depth of a graph, that depend differentiably on the sources of a gradient.
 */
public final class Activity {
  private final Set<String> active;
  private final Set<String> independent;
  private final int opset;

  /**
   * Finds the active values of a graph whose nodes are in order and whose names are unique.
   *
   * @param independent the values at which gradients stop, even if a node computes them
   */
  public Activity(Graph graph, Collection<String> sources, Set<String> independent, int opset) {
    this.active = new HashSet<>(sources);
    this.independent = independent;
    this.opset = opset;
    spread(graph);
  }

  /** Marks what a graph computes from the values that are active so far. It may be called again. */
  void spread(Graph graph) {
    for (Node node : graph.nodes()) {
      if (reaches(node)) {
        Rule rule = Rules.find(node.operator());
        if (rule == null) {
          markOutputs(node);
        } else {
          rule.spread(node, this);
        }
      }
    }
  }

  /** Marks each output of a node that a small change to its inputs can move. */
  void markOutputs(Node node) {
    for (int i = 0; i < node.outputs().size(); i++) {
      if (Rules.isDifferentiable(node, i, opset)) {
        mark(node.output(i));
      }
    }
  }

  /** Marks a value as active, and returns whether that is news. */
  boolean mark(String value) {
    return !value.isEmpty() && !isIndependent(value) && active.add(value);
  }

  /** Marks a value as active if another is, and returns whether that is news. */
  boolean follow(String source, String value) {
    return isActive(source) && mark(value);
  }

  int opset() {
    return opset;
  }

  boolean isActive(String value) {
    return active.contains(value);
  }

  boolean isIndependent(String value) {
    return independent.contains(value);
  }

  /** Returns whether a node, or a subgraph of it, reads an active value. */
  public boolean reaches(Node node) {
    return !Collections.disjoint(active, Graphs.reads(node));
  }
}
