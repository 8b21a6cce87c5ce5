package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** The registry lines of this package. */
public final class NormalizeOperators {
  private NormalizeOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "BatchNormalization" -> BatchNormalization::new;
      case "InstanceNormalization" -> InstanceNormalization::new;
      case "LayerNormalization" -> LayerNormalization::new;
      case "LogSoftmax" -> node -> new Softmax(node, /* logarithmic= */ true);
      case "Softmax" -> node -> new Softmax(node, /* logarithmic= */ false);
      default -> null;
    };
  }
}
