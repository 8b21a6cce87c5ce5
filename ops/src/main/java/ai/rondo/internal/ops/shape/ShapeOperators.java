package ai.rondo.internal.ops.shape;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ShapeOperators {
  private ShapeOperators() {}

  public static void register(Registry registry) {}
}
