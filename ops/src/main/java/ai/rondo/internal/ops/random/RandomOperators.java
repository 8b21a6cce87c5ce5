package ai.rondo.internal.ops.random;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class RandomOperators {
  private RandomOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "Bernoulli" -> Draws::bernoulli;
      case "Multinomial" -> Draws::multinomial;
      case "RandomNormal", "RandomNormalLike" -> Draws::normal;
      case "RandomUniform", "RandomUniformLike" -> Draws::uniform;
      default -> null;
    };
  }
}
