package ai.rondo.internal.ops.stateful;

import ai.rondo.error.InvalidModelException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.operator.Attributes;
import ai.rondo.internal.operator.NodeDefinition;

/**
 * The attributes of a LinearAttention node.
 *
 * @param standard whether the node is ONNX's. onnxruntime's also lets several heads share a query
 *     or a key, and ignores an input that its update rule does not read
 * @param scale the factor of the results, or 0 for one over the root of a key's size
 */
record AttentionRule(
    Backend backend,
    boolean standard,
    int queryHeads,
    int heads,
    boolean gated,
    boolean delta,
    float scale) {
  static AttentionRule of(NodeDefinition node, boolean standard) {
    Attributes given = node.attributes();
    given.acceptWithoutEffect("chunk_size");
    if (!standard) {
      refuseStateWindow(given);
    }
    String rule = given.getChoice("update_rule", "linear", "gated", "delta", "gated_delta");
    boolean gated = rule.startsWith("gated");
    boolean delta = rule.endsWith("delta");
    checkInput(rule, "decay", gated, node.has(AttentionInputs.DECAY), standard);
    checkInput(rule, "beta", delta, node.has(AttentionInputs.BETA), standard);
    int queryHeads = given.getSize("q_num_heads", 1);
    int heads = given.getSize("kv_num_heads", 1);
    if (queryHeads % heads != 0 && (standard || heads % queryHeads != 0)) {
      throw new InvalidModelException(
          "q_num_heads is %s, expected a multiple of kv_num_heads, which is %s"
              .formatted(queryHeads, heads));
    }
    return new AttentionRule(
        node.backend(), standard, queryHeads, heads, gated, delta, given.getFloat("scale"));
  }

  /** onnxruntime itself keeps a window of states only on a GPU. */
  static void refuseStateWindow(Attributes given) {
    if (given.getLong("state_window") != 0) {
      throw new UnsupportedModelException(
          "state_window is %s, and only 0 is supported".formatted(given.getLong("state_window")));
    }
  }

  private static void checkInput(
      String rule, String input, boolean needed, boolean given, boolean standard) {
    if (needed ? !given : given && standard) {
      throw new InvalidModelException(
          "update_rule is %s, which %s the input %s"
              .formatted(rule, needed ? "needs" : "does not take", input));
    }
  }
}
