package ai.rondo.internal.ops.control;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.graph.Graph;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.RunContext;

/** Checks that Loop and Scan share. */
final class Bodies {
  private Bodies() {}

  /** Returns the node's body, which must take and return so many values. */
  static Graph signature(NodeDefinition node, int inputs, int outputs) {
    Graph body = node.attributes().getGraph("body");
    int given = body.inputs().size();
    // Old exporters list a body's initializers after its real inputs.
    while (given > inputs && body.initializers().containsKey(body.inputs().get(given - 1).name())) {
      given--;
    }
    if (given != inputs || body.outputs().size() != outputs) {
      throw new InvalidModelException(
          "body has %s inputs and %s outputs, expected %s and %s"
              .formatted(given, body.outputs().size(), inputs, outputs));
    }
    return body;
  }

  /** Checks that no input is left out, from this one on. */
  static void requireInputs(NodeDefinition node, int first) {
    for (int i = first; i < node.inputCount(); i++) {
      if (!node.has(i)) {
        throw new InvalidModelException("input " + i + " is missing");
      }
    }
  }

  /** Checks that the run may go on, and may take so many iterations. */
  static void checkIterations(long count, RunContext context) {
    context.checkCancelled();
    long limit = context.maxLoopIterations();
    if (count > limit) {
      throw new LimitExceededException(
          "needs more than the limit of " + limit + " loop iterations");
    }
  }
}
