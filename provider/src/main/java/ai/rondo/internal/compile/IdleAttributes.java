package ai.rondo.internal.compile;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Node;
import java.util.LinkedHashMap;
import java.util.Map;

/** The attributes that cannot change what a built-in operator or a function computes. */
final class IdleAttributes {
  private IdleAttributes() {}

  /** ONNX reserves names that start with two underscores for the notes of tools. */
  static boolean isNote(String name) {
    return name.startsWith("__");
  }

  /**
   * Returns whether an attribute is a note, or the type of an empty optional, which has none here.
   */
  static boolean contains(Node node, String name) {
    return isNote(name) || (name.equals("type") && node.operator().equals("Optional"));
  }

  static Node removedFrom(Node node) {
    for (String name : node.attributes().keySet()) {
      if (contains(node, name)) {
        Map<String, Attribute> kept = new LinkedHashMap<>(node.attributes());
        kept.keySet().removeIf(other -> contains(node, other));
        return node.withAttributes(kept);
      }
    }
    return node;
  }
}
