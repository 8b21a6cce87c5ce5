package ai.rondo.internal.ops.window;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class WindowOperators {
  private WindowOperators() {}

  public static void register(Registry registry) {
    registry.add("AveragePool", AveragePool::create);
    registry.add("Conv", Conv::forward);
    registry.add("ConvTranspose", Conv::transposed);
    registry.add("GlobalAveragePool", GlobalPools::average);
    registry.add("GlobalMaxPool", GlobalPools::max);
    registry.add("MaxPool", MaxPool::create);
    registry.add("ai.rondo::AveragePoolGrad", PoolGrad::average);
    registry.add("ai.rondo::ConvGrad", node -> new ConvGrad(node, /* transposed= */ false));
    registry.add("ai.rondo::ConvTransposeGrad", node -> new ConvGrad(node, /* transposed= */ true));
    registry.add("ai.rondo::MaxPoolGrad", PoolGrad::max);
  }
}
