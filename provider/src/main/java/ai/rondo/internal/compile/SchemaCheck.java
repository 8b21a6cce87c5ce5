package ai.rondo.internal.compile;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.schema.Schema;
import java.util.Map;
import java.util.TreeSet;

/** Holds each node's inputs, outputs and attributes against its schema. */
public final class SchemaCheck {
  private SchemaCheck() {}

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
      Schema.AttributeSpec spec = schema.attributes().get(entry.getKey());
      if (spec == null) {
        throw new InvalidModelException(
            node.label()
                + ": unknown attribute "
                + entry.getKey()
                + "; version "
                + schema.version()
                + " of the operator has "
                + new TreeSet<>(schema.attributes().keySet()));
      }
      if (!spec.kind().isInstance(entry.getValue())) {
        throw new InvalidModelException(
            node.label()
                + ": attribute "
                + entry.getKey()
                + " is of kind "
                + entry.getValue().getClass().getSimpleName()
                + ", expected "
                + spec.kind().getSimpleName());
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
    if (!branch.inputs().isEmpty() || branch.outputs().size() != node.outputs().size()) {
      throw new InvalidModelException(
          node.label()
              + ": a branch has "
              + branch.inputs().size()
              + " inputs and "
              + branch.outputs().size()
              + " outputs, expected 0 and "
              + node.outputs().size());
    }
  }
}
