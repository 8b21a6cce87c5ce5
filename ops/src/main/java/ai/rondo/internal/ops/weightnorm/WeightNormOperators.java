package ai.rondo.internal.ops.weightnorm;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class WeightNormOperators {
  private WeightNormOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "ai.rondo::WeightNorm" -> WeightNorm::new;
      case "ai.rondo::WeightNormGrad" -> WeightNormGrad::new;
      default -> null;
    };
  }
}
