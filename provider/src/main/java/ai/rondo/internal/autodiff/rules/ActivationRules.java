package ai.rondo.internal.autodiff.rules;

import static ai.rondo.internal.autodiff.rules.Unary.add;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Domains;
import java.util.Map;

/** The rules of activation functions. At a kink they take the side that PyTorch takes. */
final class ActivationRules {
  private static final double GELU_CUBIC = 0.044715;

  private ActivationRules() {}

  static void register(Map<String, Rule> rules) {
    add(rules, "Tanh", (b, x, y, dy) -> dy.mul(b.oneMinus(y.mul(y))));
    add(rules, "Sigmoid", (b, x, y, dy) -> dy.mul(y).mul(b.oneMinus(y)));
    add(rules, "Softplus", (b, x, y, dy) -> dy.mul(x.sigmoid()));
    add(rules, "Softsign", (b, x, y, dy) -> dy.div(square(b.shift(x.apply("Abs"), 1))));
    add(rules, "Relu", (b, x, y, dy) -> b.onlyWhere(b.above(y, 0), dy));
    add(rules, "ThresholdedRelu", (b, x, y, dy) -> b.onlyWhere(b.above(x, alpha(b)), dy));
    add(rules, "LeakyRelu", (b, x, y, dy) -> b.where(b.above(x, 0), dy, b.scale(dy, alpha(b))));
    add(rules, "Elu", (b, x, y, dy) -> b.where(b.above(x, 0), dy, dy.mul(b.shift(y, alpha(b)))));
    add(
        rules,
        "HardSigmoid",
        (b, x, y, dy) -> b.onlyWhere(b.between(y, 0, 1), b.scale(dy, alpha(b))));
    add(
        rules,
        "Celu",
        (b, x, y, dy) -> b.where(b.above(x, 0), dy, dy.mul(b.shift(b.scale(y, 1 / alpha(b)), 1))));
    add(
        rules,
        "Shrink",
        (b, x, y, dy) ->
            b.onlyWhere(b.above(x.apply("Abs"), b.attributes().getFloat("lambd")), dy));
    add(rules, "Mish", ActivationRules::mish);
    add(rules, "Swish", ActivationRules::swish);
    add(rules, "com.microsoft::QuickGelu", ActivationRules::swish);
    add(rules, Domains.own("Gelu"), (b, x, y, dy) -> dy.mul(gelu(b, x)));
    add(rules, "com.microsoft::Gelu", (b, x, y, dy) -> dy.mul(gelu(b, x)));
    add(rules, "Selu", ActivationRules::selu);
    add(rules, "HardSwish", ActivationRules::hardSwish);
    add(rules, "Gelu", (b, x, y, dy) -> dy.mul(gelu(b, x)));
    add(
        rules,
        "Softmax",
        (b, x, y, dy) -> alongAxis(b, (p, dp, axis) -> p.mul(dp.sub(b.sumAlong(dp.mul(p), axis)))));
    add(
        rules,
        "LogSoftmax",
        (b, x, y, dy) -> alongAxis(b, (log, dLog, axis) -> logSoftmax(b, log, dLog, axis)));
    rules.put("PRelu", ActivationRules::prelu);
  }

  /** Returns the gradient of LogSoftmax's input. */
  static Wire logSoftmax(GradientEmitter b, Wire y, Wire dy, long axis) {
    return dy.sub(y.apply("Exp").mul(b.sumAlong(dy, axis)));
  }

  private static double alpha(Backward b) {
    return b.attributes().getFloat("alpha");
  }

  private static Wire square(Wire x) {
    return x.mul(x);
  }

  private static Wire selu(Backward b, Wire x, Wire y, Wire dy) {
    double gamma = b.attributes().getFloat("gamma");
    return dy.mul(b.where(b.above(x, 0), b.scalar(gamma, y), b.shift(y, gamma * alpha(b))));
  }

  private static Wire mish(Backward b, Wire x, Wire y, Wire dy) {
    Wire gate = x.apply("Softplus").tanh();
    return dy.mul(gate.add(x.mul(x.sigmoid()).mul(b.oneMinus(square(gate)))));
  }

  private static Wire swish(Backward b, Wire x, Wire y, Wire dy) {
    Wire gate = b.scale(x, alpha(b)).sigmoid();
    return dy.mul(gate.add(b.scale(y, alpha(b)).mul(b.oneMinus(gate))));
  }

  private static Wire hardSwish(Backward b, Wire x, Wire y, Wire dy) {
    Wire ramp = dy.mul(b.shift(b.scale(x, 1.0 / 3), 0.5));
    return b.where(b.between(x, -3, 3), ramp, b.onlyWhere(b.above(x, 0), dy));
  }

  /** Returns the slope of x·Φ(x), which is Φ(x) + x·Φ′(x). */
  private static Wire gelu(Backward b, Wire x) {
    Wire odd;
    Wire density;
    if (b.attributes().has("approximate")
        && b.attributes().getString("approximate").equals("tanh")) {
      double k = Math.sqrt(2 / Math.PI);
      odd = x.mul(b.shift(b.scale(square(x), k * GELU_CUBIC), k)).tanh();
      density =
          b.oneMinus(square(odd)).mul(b.shift(b.scale(square(x), 1.5 * k * GELU_CUBIC), k / 2));
    } else {
      odd = b.scale(x, Math.sqrt(0.5)).apply("Erf");
      density = b.scale(b.scale(square(x), -0.5).apply("Exp"), 1 / Math.sqrt(2 * Math.PI));
    }
    return b.shift(b.scale(odd, 0.5), 0.5).add(x.mul(density));
  }

  private static void prelu(Backward b) {
    Wire positive = b.above(b.x(0), 0);
    b.give(0, () -> b.where(positive, b.dy(0), b.dy(0).mul(b.x(1))));
    b.giveSummed(1, () -> b.exceptWhere(positive, b.dy(0).mul(b.x(0))));
  }

  @FunctionalInterface
  private interface AxisGradient {
    Wire dx(Wire y, Wire dy, long axis);
  }

  /** Before opset 13, a softmax runs over its axis and all later ones together. */
  private static Wire alongAxis(Backward b, AxisGradient gradient) {
    long axis = b.attributes().getLong("axis");
    if (b.opset() >= 13) {
      return gradient.dx(b.y(0), b.dy(0), axis);
    }
    Map<String, Attribute> at = Map.of("axis", Attribute.of(axis));
    Wire rows = gradient.dx(b.y(0).apply("Flatten", at), b.dy(0).apply("Flatten", at), 1);
    return b.reshape(rows, b.shape(b.y(0)));
  }
}
