package ai.rondo.internal.ops.elementwise;

import ai.rondo.internal.operator.Registry;

/** The registry lines of this package. */
public final class ElementwiseOperators {
  private ElementwiseOperators() {}

  public static void register(Registry registry) {
    registerArithmetic(registry);
    registerLogic(registry);
    registerFunctions(registry);
    registerActivations(registry);
  }

  private static void registerArithmetic(Registry registry) {
    registry.add("Add", BinaryOperators.of(Arithmetic.ADD));
    registry.add("Div", BinaryOperators.of(Arithmetic.DIVIDE));
    registry.add("Max", BinaryOperators.of(Arithmetic.MAX));
    registry.add("Mean", BinaryOperators::mean);
    registry.add("Min", BinaryOperators.of(Arithmetic.MIN));
    registry.add("Mod", BinaryOperators::mod);
    registry.add("Mul", BinaryOperators.of(Arithmetic.MULTIPLY));
    registry.add("Pow", Pow::create);
    registry.add("Sub", BinaryOperators.of(Arithmetic.SUBTRACT));
    registry.add("Sum", BinaryOperators.of(Arithmetic.ADD));
  }

  /** Bools are held as 0 and 1, so And is their minimum and Or their maximum. */
  private static void registerLogic(Registry registry) {
    registry.add("And", BinaryOperators.of(Arithmetic.MIN));
    registry.add("Equal", Conditions.comparison(Conditions.EQUAL));
    registry.add("Greater", Conditions.comparison(Conditions.GREATER));
    registry.add("GreaterOrEqual", Conditions.comparison(Conditions.GREATER | Conditions.EQUAL));
    registry.add("IsInf", Conditions::isInf);
    registry.add("IsNaN", Conditions::isNaN);
    registry.add("Less", Conditions.comparison(Conditions.LESS));
    registry.add("LessOrEqual", Conditions.comparison(Conditions.LESS | Conditions.EQUAL));
    registry.add("Not", node -> call -> Mapping.onIntegers(call, x -> 1 - x));
    registry.add("Or", BinaryOperators.of(Arithmetic.MAX));
    registry.add("Where", node -> Where::prepare);
    registry.add("Xor", BinaryOperators.of(Arithmetic.XOR));
  }

  private static void registerFunctions(Registry registry) {
    registry.add("Abs", Elementary.ABS);
    registry.add("Atan", Elementary.ATAN);
    registry.add("Ceil", Elementary.CEIL);
    registry.add("Cos", Elementary.COS);
    registry.add("Erf", ErrorFunction::erf);
    registry.add("Exp", Elementary.EXP);
    registry.add("Floor", Elementary.FLOOR);
    registry.add("Log", Elementary.LOG);
    registry.add("Neg", Elementary.NEG);
    registry.add("Reciprocal", Elementary.RECIPROCAL);
    registry.add("Round", Elementary.ROUND);
    registry.add("Sign", Elementary.SIGN);
    registry.add("Sin", Elementary.SIN);
    registry.add("Sqrt", Elementary.SQRT);
  }

  private static void registerActivations(Registry registry) {
    registry.add("Clip", ActivationOperators::clip);
    registry.add("Elu", ActivationOperators::elu);
    registry.add("Gelu", ErrorFunction::gelu);
    registry.add("HardSigmoid", ActivationOperators::hardSigmoid);
    registry.add("HardSwish", ActivationOperators::hardSwish);
    registry.add("LeakyRelu", ActivationOperators::leakyRelu);
    registry.add("PRelu", BinaryOperators::pRelu);
    registry.add("Relu", ActivationOperators::relu);
    registry.add("Selu", ActivationOperators::selu);
    registry.add("Sigmoid", ActivationOperators::sigmoid);
    registry.add("Softplus", ActivationOperators::softplus);
    registry.add("Softsign", ActivationOperators::softsign);
    registry.add("Tanh", ActivationOperators::tanh);
    registry.add("ThresholdedRelu", ActivationOperators::thresholdedRelu);
  }
}
