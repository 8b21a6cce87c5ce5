package ai.rondo.internal.ops.weightnorm;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class WeightNormOperators {
  private WeightNormOperators() {}

  public static void register(Registry registry) {
    registry.add("ai.rondo::WeightNorm", WeightNorm::new);
    registry.add("ai.rondo::WeightNormGrad", WeightNormGrad::new);
  }
}
