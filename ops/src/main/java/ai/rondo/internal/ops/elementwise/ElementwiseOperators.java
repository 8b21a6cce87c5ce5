package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class ElementwiseOperators {
  private ElementwiseOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "Add" -> BinaryOperators.of(Arithmetic.ADD);
      case "Div" -> BinaryOperators.of(Arithmetic.DIVIDE);
      case "Max" -> BinaryOperators.of(Arithmetic.MAX);
      case "Mean" -> BinaryOperators::mean;
      case "Min" -> BinaryOperators.of(Arithmetic.MIN);
      case "Mod" -> BinaryOperators::mod;
      case "Mul" -> BinaryOperators.of(Arithmetic.MULTIPLY);
      case "Pow" -> Pow::create;
      case "Sub" -> BinaryOperators.of(Arithmetic.SUBTRACT);
      case "Sum" -> BinaryOperators.of(Arithmetic.ADD);
      // Bools are held as 0 and 1, so And is their minimum and Or their maximum.
      case "And" -> BinaryOperators.of(Arithmetic.MIN);
      case "Equal" -> Conditions.comparison(Conditions.EQUAL);
      case "Greater" -> Conditions.comparison(Conditions.GREATER);
      case "GreaterOrEqual" -> Conditions.comparison(Conditions.GREATER | Conditions.EQUAL);
      case "IsInf" -> Conditions::isInf;
      case "IsNaN" -> Conditions::isNaN;
      case "Less" -> Conditions.comparison(Conditions.LESS);
      case "LessOrEqual" -> Conditions.comparison(Conditions.LESS | Conditions.EQUAL);
      case "Not" -> node -> call -> Mapping.onIntegers(call, x -> 1 - x);
      case "Or" -> BinaryOperators.of(Arithmetic.MAX);
      case "Where" -> node -> Where::prepare;
      case "Xor" -> BinaryOperators.of(Arithmetic.XOR);
      case "Abs" -> Elementary.ABS;
      case "Acos" -> Elementary.ACOS;
      case "Acosh" -> Elementary.ACOSH;
      case "Asin" -> Elementary.ASIN;
      case "Asinh" -> Elementary.ASINH;
      case "Atan" -> Elementary.ATAN;
      case "Atanh" -> Elementary.ATANH;
      case "Ceil" -> Elementary.CEIL;
      case "Cos" -> Elementary.COS;
      case "Cosh" -> Elementary.COSH;
      case "Erf" -> ErrorFunction::erf;
      case "Exp" -> Elementary.EXP;
      case "Floor" -> Elementary.FLOOR;
      case "Log" -> Elementary.LOG;
      case "Neg" -> Elementary.NEG;
      case "Reciprocal" -> Elementary.RECIPROCAL;
      case "Round" -> Elementary.ROUND;
      case "Sign" -> Elementary.SIGN;
      case "Sin" -> Elementary.SIN;
      case "Sinh" -> Elementary.SINH;
      case "Sqrt" -> Elementary.SQRT;
      case "Tan" -> Elementary.TAN;

      case "Celu" -> ActivationOperators::celu;
      case "Clip" -> ActivationOperators::clip;
      case "Elu" -> ActivationOperators::elu;
      case "Gelu", "com.microsoft::Gelu" -> ErrorFunction::gelu;
      case "HardSigmoid" -> ActivationOperators::hardSigmoid;
      case "HardSwish" -> Elementary.HARD_SWISH;
      case "LeakyRelu" -> ActivationOperators::leakyRelu;
      case "Mish" -> ActivationOperators::mish;
      case "PRelu" -> BinaryOperators::pRelu;
      case "Relu" -> Elementary.RELU;
      case "Selu" -> ActivationOperators::selu;
      case "Shrink" -> ActivationOperators::shrink;
      case "Sigmoid" -> Elementary.SIGMOID;
      case "Softplus" -> ActivationOperators::softplus;
      case "Softsign" -> Elementary.SOFTSIGN;
      case "Swish", "com.microsoft::QuickGelu" -> ActivationOperators::swish;
      case "Tanh" -> Elementary.TANH;
      case "ThresholdedRelu" -> ActivationOperators::thresholdedRelu;
      default -> null;
    };
  }
}
