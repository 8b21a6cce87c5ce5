package ai.rondo.internal.graph;

import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Rewrites a model's local functions. */
public final class Functions {
  private Functions() {}

  /** Returns the model with the nodes of each function replaced. */
  public static Model mapBodies(Model model, UnaryOperator<List<Node>> rewrite) {
    List<LocalFunction> functions = new ArrayList<>();
    for (LocalFunction f : model.functions()) {
      functions.add(
          new LocalFunction(
              f.domain(),
              f.name(),
              f.overload(),
              f.inputs(),
              f.outputs(),
              f.attributeNames(),
              f.attributeDefaults(),
              rewrite.apply(f.nodes()),
              f.opsets(),
              f.extras()));
    }
    return model.withFunctions(functions);
  }
}
