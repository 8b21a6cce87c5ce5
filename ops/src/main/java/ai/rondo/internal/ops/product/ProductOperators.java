package ai.rondo.internal.ops.product;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class ProductOperators {
  private ProductOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "Einsum" -> Einsum::new;
      case "Gemm" -> Gemm::new;
      case "MatMul" -> MatMul::new;
      default -> null;
    };
  }
}
