package ai.rondo.internal.ops.training;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class TrainingOperators {
  private TrainingOperators() {}

  public static void register(Registry registry) {}
}
