package ai.rondo.internal.ops.normalize;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class NormalizeOperators {
  private NormalizeOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "BatchNormalization" -> BatchNormalization::new;
      case "GroupNormalization" -> GroupNormalization::ofGroups;
      case "Hardmax" -> Rescalings::hardmax;
      case "InstanceNormalization" -> GroupNormalization::ofInstances;
      case "LayerNormalization" -> node -> new LayerNormalization(node, /* centers= */ true);
      case "LogSoftmax" -> node -> new Softmax(node, /* logarithmic= */ true);
      case "LpNormalization" -> Rescalings::byNorm;
      case "MeanVarianceNormalization" -> Rescalings::byMoments;
      case "RMSNormalization", "SimplifiedLayerNormalization" ->
          node -> new LayerNormalization(node, /* centers= */ false);
      case "Softmax" -> node -> new Softmax(node, /* logarithmic= */ false);
      case "ai.rondo::WeightNorm" -> node -> new WeightNorm(node)::forward;
      case "ai.rondo::WeightNormGrad" -> node -> new WeightNorm(node)::gradient;
      default -> null;
    };
  }
}
