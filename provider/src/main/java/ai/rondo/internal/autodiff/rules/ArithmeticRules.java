package ai.rondo.internal.autodiff.rules;

import static ai.rondo.internal.autodiff.rules.Unary.add;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The rules of element-wise arithmetic. */
final class ArithmeticRules {
  private ArithmeticRules() {}

  static void register(Map<String, Rule> rules) {
    add(rules, "Neg", (b, x, y, dy) -> b.neg(dy));
    add(rules, "Abs", (b, x, y, dy) -> b.timesSign(dy, x));
    add(rules, "Exp", (b, x, y, dy) -> dy.mul(y));
    add(rules, "Log", (b, x, y, dy) -> dy.div(x));
    add(rules, "Sin", (b, x, y, dy) -> dy.mul(x.apply("Cos")));
    add(rules, "Cos", (b, x, y, dy) -> b.neg(dy.mul(x.apply("Sin"))));
    add(rules, "Atan", (b, x, y, dy) -> dy.div(b.shift(x.mul(x), 1)));
    add(
        rules,
        "Erf",
        (b, x, y, dy) -> b.scale(dy.mul(b.neg(x.mul(x)).apply("Exp")), 2 / Math.sqrt(Math.PI)));
    add(rules, "Tan", (b, x, y, dy) -> dy.mul(b.shift(y.mul(y), 1)));
    add(rules, "Asin", (b, x, y, dy) -> dy.div(b.oneMinus(x.mul(x)).apply("Sqrt")));
    add(rules, "Acos", (b, x, y, dy) -> b.neg(dy.div(b.oneMinus(x.mul(x)).apply("Sqrt"))));
    add(rules, "Sinh", (b, x, y, dy) -> dy.mul(x.apply("Cosh")));
    add(rules, "Cosh", (b, x, y, dy) -> dy.mul(x.apply("Sinh")));
    add(rules, "Asinh", (b, x, y, dy) -> dy.div(b.shift(x.mul(x), 1).apply("Sqrt")));
    add(rules, "Acosh", (b, x, y, dy) -> dy.div(b.shift(x.mul(x), -1).apply("Sqrt")));
    add(rules, "Atanh", (b, x, y, dy) -> dy.div(b.oneMinus(x.mul(x))));
    add(
        rules,
        "ai.onnx.ml::Scaler",
        (b, x, y, dy) -> b.castLike(dy.apply("ai.onnx.ml::Scaler", scaleOnly(b)), x));
    add(rules, "Reciprocal", (b, x, y, dy) -> b.neg(dy.mul(y).mul(y)));
    // 0 at 0, as for a norm: otherwise the magnitude of a silent signal would give NaN.
    add(rules, "Sqrt", (b, x, y, dy) -> b.exceptWhere(b.isZero(y), dy.div(y.add(y))));
    add(rules, "Cast", (b, x, y, dy) -> b.castLike(dy, x));
    rules.put("CastLike", ArithmeticRules::castLike);
    rules.put("Add", ArithmeticRules::sum);
    rules.put("Sum", ArithmeticRules::sum);
    rules.put(
        "Mean", b -> b.giveEach(i -> b.scale(b.sumLike(b.dy(0), b.x(i)), 1.0 / b.inputCount())));
    rules.put("Sub", ArithmeticRules::sub);
    rules.put("Mul", b -> b.giveEach(i -> b.sumLike(b.dy(0).mul(b.x(1 - i)), b.x(i))));
    rules.put("Div", ArithmeticRules::div);
    rules.put("Mod", ArithmeticRules::mod);
    rules.put("Pow", ArithmeticRules::pow);
    rules.put("Max", ArithmeticRules::extreme);
    rules.put("Min", ArithmeticRules::extreme);
    rules.put("Clip", ArithmeticRules::clip);
    rules.put("Where", ArithmeticRules::where);
  }

  private static void castLike(Backward b) {
    // A half survives the round trip only if the target is a floating-point type.
    Wire half = b.scalar(0.5, b.x(0));
    Wire real = b.equal(b.castLike(b.castLike(half, b.y(0)), half), half);
    b.give(0, () -> b.onlyWhere(real, b.castLike(b.dy(0), half)));
    b.flat(1);
  }

  private static void sum(Backward b) {
    b.giveEach(i -> b.sumLike(b.dy(0), b.x(i)));
  }

  private static void sub(Backward b) {
    b.giveSummed(0, () -> b.dy(0));
    b.giveSummed(1, () -> b.neg(b.dy(0)));
  }

  private static void div(Backward b) {
    Wire share = b.dy(0).div(b.x(1));
    b.giveSummed(0, () -> share);
    b.giveSummed(1, () -> b.neg(share.mul(b.y(0))));
  }

  private static void mod(Backward b) {
    b.giveSummed(0, () -> b.dy(0));
    b.giveSummed(1, () -> b.dy(0).mul(b.y(0).sub(b.x(0)).div(b.x(1))));
  }

  private static void pow(Backward b) {
    Wire base = b.x(0);
    Wire dy = b.dy(0);
    if (b.needs(0)) {
      Wire power = b.castLike(b.x(1), dy);
      Wire zero = b.isZero(power);
      Wire dBase = b.exceptWhere(zero, dy.mul(power).mul(base.apply("Pow", b.shift(power, -1))));
      b.giveSummed(0, () -> dBase);
    }
    if (b.needs(1)) {
      Wire dPower = b.exceptWhere(b.isZero(base), dy.mul(b.y(0)).mul(base.apply("Log")));
      b.giveSummed(1, () -> b.castLike(dPower, b.x(1)));
    }
  }

  /** Inputs that tie share the gradient evenly. */
  private static void extreme(Backward b) {
    List<Wire> wins = new ArrayList<>();
    Wire winners = b.scalar(0, b.y(0));
    for (Wire x : b.inputs(b.inputCount())) {
      Wire won = b.equal(x, b.y(0));
      wins.add(won);
      winners = winners.add(b.castLike(won, x));
    }
    Wire share = b.dy(0).div(winners);
    b.giveEach(i -> b.sumLike(b.onlyWhere(wins.get(i), share), b.x(i)));
  }

  private static void clip(Backward b) {
    Wire inside = b.equal(b.x(0), b.y(0));
    b.give(0, () -> b.onlyWhere(inside, b.dy(0)));
    b.giveEach(
        bound ->
            b.sumLike(
                b.onlyWhere(b.equal(b.y(0), b.x(bound)), b.exceptWhere(inside, b.dy(0))),
                b.x(bound)));
  }

  private static void where(Backward b) {
    b.giveSummed(1, () -> b.onlyWhere(b.x(0), b.dy(0)));
    b.giveSummed(2, () -> b.exceptWhere(b.x(0), b.dy(0)));
  }

  private static Map<String, Attribute> scaleOnly(Backward b) {
    Attribute scale = b.node().attributes().get("scale");
    return scale == null ? Map.of() : Map.of("scale", scale);
  }
}
