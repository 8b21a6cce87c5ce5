package ai.rondo.internal.ops.recurrent;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class RecurrentOperators {
  private RecurrentOperators() {}

  public static void register(Registry registry) {}
}
