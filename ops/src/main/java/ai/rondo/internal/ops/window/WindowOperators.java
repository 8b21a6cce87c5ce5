package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class WindowOperators {
  private WindowOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "AveragePool" -> AveragePool::create;
      case "Conv" -> node -> new Conv(node, /* transposed= */ false, /* packs= */ true);
      case "ConvTranspose" -> node -> new Conv(node, /* transposed= */ true, /* packs= */ true);
      case "GlobalAveragePool" -> GlobalPools::average;
      case "GlobalMaxPool" -> GlobalPools::max;
      case "MaxPool" -> MaxPool::create;
      case "ai.rondo::AveragePoolGrad" -> PoolGrad::average;
      case "ai.rondo::ConvGrad" -> node -> new ConvGrad(node, /* transposed= */ false);
      case "ai.rondo::ConvTransposeGrad" -> node -> new ConvGrad(node, /* transposed= */ true);
      case "ai.rondo::MaxPoolGrad" -> PoolGrad::max;
      default -> null;
    };
  }
}
