package ai.rondo.internal.graph;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * Reads nodes for code that analyses or rewrites a graph. An attribute of the wrong type counts as
 * absent here; refusing it is left to the schema check.
 */
public final class Nodes {
  private Nodes() {}

  /** Returns an integer attribute, or the fallback. */
  public static long integer(Node node, String attribute, long fallback) {
    return node.attributes().get(attribute) instanceof Attribute.Int given
        ? given.value()
        : fallback;
  }

  /** Returns a float attribute, or the fallback. */
  public static float real(Node node, String attribute, float fallback) {
    return node.attributes().get(attribute) instanceof Attribute.Real given
        ? given.value()
        : fallback;
  }

  /** Returns a string attribute, or the fallback. */
  public static String text(Node node, String attribute, String fallback) {
    return node.attributes().get(attribute) instanceof Attribute.Text given
        ? given.value()
        : fallback;
  }

  /** Returns a list of integers, which is empty if the attribute is absent. */
  public static List<Long> integers(Node node, String attribute) {
    return node.attributes().get(attribute) instanceof Attribute.Ints given
        ? given.values()
        : List.of();
  }

  /** Returns a subgraph of a node that has been through the schema check. */
  public static Graph body(Node node, String attribute) {
    return ((Attribute.Body) Objects.requireNonNull(node.attributes().get(attribute))).value();
  }

  /** Returns a node under an overload, with the name and documentation of one that it replaces. */
  public static Node inPlaceOf(Node replaced, Node node, String overload) {
    return new Node(
        replaced.name(),
        node.domain(),
        node.opType(),
        overload,
        node.inputs(),
        node.outputs(),
        node.attributes(),
        replaced.extras());
  }

  /** Returns whether a node reads the shape of its input and none of its elements. */
  public static boolean readsShapeOnly(Node node) {
    AxisRule rule = Description.of(node).rule();
    return rule == AxisRule.SHAPE || rule == AxisRule.SIZE;
  }

  /** Returns a copy of a node's inputs or outputs, filled up to a size with omitted ones. */
  public static List<String> padded(List<String> names, int size) {
    List<String> padded = new ArrayList<>(names);
    padded.addAll(Collections.nCopies(Math.max(size - names.size(), 0), ""));
    return padded;
  }
}
