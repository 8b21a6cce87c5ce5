package ai.rondo.internal.compile;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.schema.Schema;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Holds each node's inputs, outputs and attributes against its schema. */
public final class SchemaCheck {
  private SchemaCheck() {}

  /** Normalizes a model, and holds each node against its schema. */
  public static Model normalized(Model model, Environment environment) {
    Model normalized = Normalizer.normalize(model, environment.operators(), environment.limits());
    check(normalized.graph(), normalized.opsets(), environment.operators());
    return normalized;
  }

  public static void check(Graph graph, Map<String, Integer> opsets, OperatorTable operators) {
    for (Node node : Graphs.allNodes(graph)) {
      Schema schema = operators.schema(node, opsets);
      if (schema != null) {
        check(node, schema);
      }
    }
  }

  static void check(Node node, Schema schema) {
    schema.checkArity(node);
    for (Map.Entry<String, Attribute> entry : node.attributes().entrySet()) {
      String name = entry.getKey();
      Schema.AttributeSpec spec = schema.attributes().get(name);
      if (spec == null) {
        Set<String> known = new TreeSet<>(schema.attributes().keySet());
        throw new InvalidModelException(
            "%s: unknown attribute %s; version %s of the operator has %s"
                .formatted(node.label(), name, schema.version(), known));
      }
      if (!spec.kind().isInstance(entry.getValue())) {
        String found = entry.getValue().getClass().getSimpleName();
        throw new InvalidModelException(
            "%s: attribute %s is of kind %s, expected %s"
                .formatted(node.label(), name, found, spec.kind().getSimpleName()));
      }
    }
    for (Map.Entry<String, Schema.AttributeSpec> entry : schema.attributes().entrySet()) {
      if (entry.getValue().required() && !node.attributes().containsKey(entry.getKey())) {
        throw new InvalidModelException(
            node.label() + ": attribute " + entry.getKey() + " is missing");
      }
    }
    if (node.operator().equals("If")) {
      Graphs.subgraphs(node).forEach(branch -> checkBranch(node, branch));
    }
  }

  private static void checkBranch(Node node, Graph branch) {
    int outputs = node.outputs().size();
    if (!branch.inputs().isEmpty() || branch.outputs().size() != outputs) {
      throw new InvalidModelException(
          "%s: a branch has %s inputs and %s outputs, expected 0 and %s"
              .formatted(node.label(), branch.inputs().size(), branch.outputs().size(), outputs));
    }
  }
}
