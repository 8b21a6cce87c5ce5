package ai.rondo.internal.ops.training;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class TrainingOperators {
  private TrainingOperators() {}

  public static void register(Registry registry) {
    registry.add("Dropout", Dropout::standard);
    registry.add("NegativeLogLikelihoodLoss", node -> new ClassLoss(node, /* softmax= */ false));
    registry.add("SoftmaxCrossEntropyLoss", node -> new ClassLoss(node, /* softmax= */ true));
    registry.add("ai.onnx.preview.training::Adagrad", Optimizers::adagrad);
    registry.add("ai.onnx.preview.training::Adam", Optimizers::adam);
    registry.add("ai.onnx.preview.training::Momentum", Optimizers::momentum);
    registry.add("ai.rondo::Objective", Objective::new);
    registry.add("ai.rondo::SeededDropout", Dropout::seeded);
  }
}
