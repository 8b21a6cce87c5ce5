package ai.rondo.internal.compile;

import ai.rondo.CustomOperator;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Node;
import ai.rondo.internal.lower.Lowerings;
import ai.rondo.internal.schema.Domains;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The operators that a session knows: the built-in ones and the user's. */
public final class OperatorTable {
  public static final OperatorTable BUILT_IN = new OperatorTable(Map.of());

  /** The operators that are part of a graph's structure. */
  public static final Set<String> COMPILED_AWAY =
      Set.of("Constant", "If", "ai.onnx.preview.training::Gradient");

  private final Map<String, NavigableMap<Integer, CustomOperator>> custom;

  private OperatorTable(Map<String, NavigableMap<Integer, CustomOperator>> custom) {
    this.custom = custom;
  }

  /** Returns whether the compiler turns a built-in operator into something else. */
  public static boolean needsNoFactory(String operator) {
    return COMPILED_AWAY.contains(operator) || Lowerings.covers(operator);
  }

  /** Returns a copy that has one more of the user's operators. */
  public OperatorTable with(String domain, String name, int version, CustomOperator operator) {
    if (name.isEmpty() || version < 1) {
      throw new InvalidDataException(
          "operator \"%s\" version %s: expected a name, and a version of at least 1"
              .formatted(name, version));
    }
    String key = domain.isEmpty() || domain.equals("ai.onnx") ? name : domain + "::" + name;
    if (COMPILED_AWAY.contains(key)) {
      throw new InvalidDataException(
          key + " is part of the graph's structure and cannot be replaced");
    }
    NavigableMap<Integer, CustomOperator> versions =
        new TreeMap<>(custom.getOrDefault(key, new TreeMap<>()));
    versions.put(version, operator);
    Map<String, NavigableMap<Integer, CustomOperator>> extended = new HashMap<>(custom);
    extended.put(key, versions);
    return new OperatorTable(extended);
  }

  /** Returns whether Rondo or the user has code for a node. */
  boolean implementsNode(Node node, Map<String, Integer> opsets) {
    return custom(node, opsets) != null || schema(node, opsets) != null;
  }

  /**
   * Returns whether that code runs even if the file has a function for the node. Outside Rondo's
   * own domain the function wins over a built-in operator, so that adding an operator changes
   * neither what a file computes nor its fingerprint.
   */
  boolean winsOverFunction(Node node, Map<String, Integer> opsets) {
    return custom(node, opsets) != null
        || (node.domain().equals(Domains.RONDO) && schema(node, opsets) != null);
  }

  /** Returns whether the user has registered an operator in the standard domain. */
  public boolean replacesStandardOperators() {
    for (String operator : custom.keySet()) {
      if (!operator.contains("::")) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a node has a schema at these opsets, and no user's operator runs it. */
  public boolean isBuiltIn(Node node, Map<String, Integer> opsets) {
    return schema(node, opsets) != null;
  }

  /** Returns whether a user's operator runs a node. */
  public boolean isUsers(Node node, Map<String, Integer> opsets) {
    return custom(node, opsets) != null;
  }

  /** Returns the user's operator for a node, if there is one. */
  @Nullable CustomOperator custom(Node node, Map<String, Integer> opsets) {
    NavigableMap<Integer, CustomOperator> versions =
        custom.isEmpty() ? null : custom.get(node.operator());
    Map.Entry<Integer, CustomOperator> entry =
        versions == null ? null : versions.floorEntry(opsets.getOrDefault(node.domain(), 0));
    return entry == null ? null : entry.getValue();
  }

  /** Returns the schema of a node that a built-in operator runs, and otherwise null. */
  @Nullable Schema schema(Node node, Map<String, Integer> opsets) {
    if (custom(node, opsets) != null) {
      return null;
    }
    return Schemas.find(node.domain(), node.opType(), opsetOf(node, opsets)).orElse(null);
  }

  /**
   * Returns the opset of a node's domain, or 0 if it has none. onnxruntime's quantiser forgets to
   * import its own domain when only a subgraph uses it, and that domain has just one version.
   */
  static int opsetOf(Node node, Map<String, Integer> opsets) {
    return opsets.getOrDefault(node.domain(), node.domain().equals(Lowerings.DOMAIN) ? 1 : 0);
  }
}
