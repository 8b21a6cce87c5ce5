package ai.rondo.internal.ops.control;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ControlOperators {
  private ControlOperators() {}

  public static void register(Registry registry) {}
}
