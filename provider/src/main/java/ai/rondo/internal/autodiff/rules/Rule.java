package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Node;

/** How one operator is differentiated. */
@FunctionalInterface
public interface Rule {
  /** Emits the gradients of the inputs that {@link Backward#needs}, or declares them flat. */
  void apply(Backward b);

  /**
   * Marks the outputs that move with a node's active inputs. The rule of an operator with subgraphs
   * looks inside them instead, and so marks their values too.
   */
  default void spread(Node node, Activity activity) {
    activity.markOutputs(node);
  }
}
