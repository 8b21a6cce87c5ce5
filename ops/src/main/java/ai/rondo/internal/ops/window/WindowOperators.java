package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class WindowOperators {
  private WindowOperators() {}

  public static void register(Registry registry) {}
}
