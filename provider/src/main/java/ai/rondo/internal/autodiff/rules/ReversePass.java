package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Graph;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Node;
import ai.rondo.graph.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The backward pass of one graph, whose nodes are in order and whose names are unique across
 * scopes. It visits only nodes that lie on a path from a source to a seeded value.
 */
public final class ReversePass {
  private final GraphBuilder builder;
  private final Activity activity;
  private final Map<String, Wire> gradients = new HashMap<>();

  /** Starts a pass that emits into a builder. */
  public ReversePass(GraphBuilder builder, Activity activity) {
    this.builder = builder;
    this.activity = activity;
  }

  /** Starts the pass of a subgraph, which emits into a new subgraph of this name. */
  ReversePass inside(String name) {
    return new ReversePass(builder.subgraph(name), activity);
  }

  GraphBuilder builder() {
    return builder;
  }

  boolean isActive(String value) {
    return activity.isActive(value);
  }

  /** Adds to a value's gradient. */
  public void accumulate(String value, Wire gradient) {
    if (activity.isActive(value)) {
      gradients.merge(value, builder.wire(gradient.name()), Wire::add);
    }
  }

  /** Returns a value's gradient, which is zero if nothing that was seeded depends on it. */
  public Wire gradient(String value) {
    Wire gradient = gradients.get(value);
    return gradient != null ? gradient : new GradientEmitter(builder).fill(0, builder.wire(value));
  }

  /**
   * Emits the backward pass, and returns the forward graph with the nodes that must save something
   * for it replaced.
   */
  public Graph run(Graph graph) {
    List<Node> nodes = new ArrayList<>(graph.nodes());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      Node node = nodes.get(i);
      Map<String, Wire> incoming = new HashMap<>();
      for (int k = 0; k < node.outputs().size(); k++) {
        String output = node.output(k);
        // A source may be made by a node that passes nothing on, such as Floor.
        if (gradients.containsKey(output)
            && !activity.isIndependent(output)
            && Rules.isDifferentiable(node, k, builder.opset())) {
          incoming.put(output, gradient(output));
        }
      }
      if (!incoming.isEmpty() && activity.reaches(node)) {
        nodes.remove(i);
        nodes.addAll(i, Backward.run(this, node, incoming));
      }
    }
    return graph.withNodes(nodes);
  }
}
