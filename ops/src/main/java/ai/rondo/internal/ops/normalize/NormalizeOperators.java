package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class NormalizeOperators {
  private NormalizeOperators() {}

  public static void register(Registry registry) {}
}
