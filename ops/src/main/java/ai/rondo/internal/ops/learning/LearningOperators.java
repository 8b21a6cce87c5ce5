package ai.rondo.internal.ops.learning;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class LearningOperators {
  private LearningOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "Dropout" -> Dropout::standard;
      case "NegativeLogLikelihoodLoss" -> node -> new ClassLoss(node, /* softmax= */ false);
      case "SoftmaxCrossEntropyLoss" -> node -> new ClassLoss(node, /* softmax= */ true);
      case "ai.onnx.preview.training::Adagrad" -> Optimizers::adagrad;
      case "ai.onnx.preview.training::Adam" -> Optimizers::adam;
      case "ai.onnx.preview.training::Momentum" -> Optimizers::momentum;
      case "ai.rondo::Objective" -> Objective::create;
      case "ai.rondo::SeededDropout" -> Dropout::seeded;
      default -> null;
    };
  }
}
