package ai.rondo.internal.compile;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A model's local functions, and which nodes call them. */
final class LocalFunctions {
  private final Map<List<String>, LocalFunction> byName = new HashMap<>();
  private final Map<String, Integer> modelOpsets;
  private final OperatorTable operators;

  LocalFunctions(Model model, OperatorTable operators) {
    this.modelOpsets = model.opsets();
    this.operators = operators;
    for (LocalFunction function : model.functions()) {
      if (byName.put(List.of(function.domain(), function.name(), function.overload()), function)
          != null) {
        throw new InvalidModelException(
            "function " + function.domain() + "::" + function.name() + " is defined twice");
      }
    }
  }

  /**
   * Returns the function to inline for a node; null if there is none, or an operator wins over it.
   */
  @Nullable LocalFunction calledBy(Node node, Map<String, Integer> opsets) {
    LocalFunction function =
        byName.isEmpty()
            ? null
            : byName.get(List.of(node.domain(), node.opType(), node.overload()));
    return function == null || operators.winsOverFunction(node, opsets) ? null : function;
  }

  /** Returns the opsets in force in a function's body. */
  Map<String, Integer> opsetsOf(LocalFunction function) {
    Map<String, Integer> opsets = new HashMap<>(modelOpsets);
    opsets.putAll(function.opsets());
    return opsets;
  }

  /** Returns a function's nodes with the call's attributes in place of their references. */
  static List<Node> bindAttributes(List<Node> nodes, Map<String, Attribute> arguments) {
    return nodes.stream().map(node -> bindAttributes(node, arguments)).toList();
  }

  private static Node bindAttributes(Node node, Map<String, Attribute> arguments) {
    Map<String, Attribute> bound = new LinkedHashMap<>();
    for (Map.Entry<String, Attribute> entry : node.attributes().entrySet()) {
      Attribute value = entry.getValue();
      if (value instanceof Attribute.Reference reference) {
        value = arguments.get(reference.name());
      } else if (value instanceof Attribute.Body body) {
        value =
            Attribute.of(body.value().withNodes(bindAttributes(body.value().nodes(), arguments)));
      }
      if (value != null) {
        bound.put(entry.getKey(), value);
      }
    }
    return node.withAttributes(bound);
  }
}
