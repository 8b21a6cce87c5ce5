package ai.rondo.internal.ops.reduce;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ReduceOperators {
  private ReduceOperators() {}

  public static void register(Registry registry) {}
}
