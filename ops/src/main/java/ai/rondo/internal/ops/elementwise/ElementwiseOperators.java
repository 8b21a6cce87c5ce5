package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ElementwiseOperators {
  private ElementwiseOperators() {}

  public static void register(Registry registry) {}
}
