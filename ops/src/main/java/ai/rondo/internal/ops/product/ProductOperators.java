package ai.rondo.internal.ops.product;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ProductOperators {
  private ProductOperators() {}

  public static void register(Registry registry) {
    registry.add("Einsum", Einsum::new);
    registry.add("Gemm", Gemm::new);
    registry.add("MatMul", MatMul::new);
  }
}
