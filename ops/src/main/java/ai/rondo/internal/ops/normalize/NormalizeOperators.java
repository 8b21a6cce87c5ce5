package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class NormalizeOperators {
  private NormalizeOperators() {}

  public static void register(Registry registry) {
    registry.add("BatchNormalization", BatchNormalization::new);
    registry.add("InstanceNormalization", InstanceNormalization::new);
    registry.add("LayerNormalization", LayerNormalization::new);
    registry.add("LogSoftmax", node -> new Softmax(node, /* logarithmic= */ true));
    registry.add("Softmax", node -> new Softmax(node, /* logarithmic= */ false));
  }
}
