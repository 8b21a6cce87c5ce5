package ai.rondo.internal.ops.product;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ProductOperators {
  private ProductOperators() {}

  public static void register(Registry registry) {}
}
