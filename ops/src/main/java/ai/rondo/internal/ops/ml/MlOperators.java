package ai.rondo.internal.ops.ml;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class MlOperators {
  private MlOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "ai.onnx.ml::CategoryMapper" -> Encoders::categoryMapper;
      case "ai.onnx.ml::LabelEncoder" -> Encoders::labelEncoder;
      case "ai.onnx.ml::Scaler" -> Scaler::new;
      default -> null;
    };
  }
}
