package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import java.util.Map;

/** The rules of reductions. */
final class ReductionRules {
  private ReductionRules() {}

  static void register(Map<String, Rule> rules) {
    add(rules, "ReduceSum", (b, x, y, dy) -> b.expand(dy, b.shape(x)));
    add(rules, "ReduceMean", ReductionRules::mean);
    add(rules, "ReduceL1", (b, x, y, dy) -> b.timesSign(dy, x));
    add(rules, "ReduceL2", (b, x, y, dy) -> x.mul(b.exceptWhere(b.isZero(y), dy.div(y))));
    add(rules, "ReduceSumSquare", (b, x, y, dy) -> x.mul(dy.add(dy)));
    add(rules, "ReduceLogSum", (b, x, y, dy) -> b.expand(dy.div(y.apply("Exp")), b.shape(x)));
    add(rules, "ReduceLogSumExp", (b, x, y, dy) -> dy.mul(x.sub(y).apply("Exp")));
    add(rules, "ReduceMax", ReductionRules::extreme);
    add(rules, "ReduceMin", ReductionRules::extreme);
    add(rules, "ReduceProd", ReductionRules::product);
    Unary.add(rules, "GlobalAveragePool", ReductionRules::mean);
    Unary.add(rules, "GlobalMaxPool", ReductionRules::extreme);
    Unary.add(rules, "CumProd", ReductionRules::cumulativeProduct);
    Unary.add(rules, "CumSum", (b, x, y, dy) -> sumsBack(b, dy));
    Unary.add(rules, "TopK", ReductionRules::topK);
  }

  /** Adds a rule that sees y and dy with the reduced axes kept, so that they broadcast over x. */
  private static void add(Map<String, Rule> rules, String operator, Unary kept) {
    Unary.add(
        rules, operator, (b, x, y, dy) -> kept.dx(b, x, withAxesKept(b, y), withAxesKept(b, dy)));
  }

  private static Wire withAxesKept(Backward b, Wire reduced) {
    if (b.attributes().getFlag("keepdims")) {
      return reduced;
    }
    if (b.has(1)) {
      return reduced.apply("Unsqueeze", b.x(1));
    }
    long[] axes = b.attributes().getLongs("axes");
    return axes.length == 0 ? reduced : reduced.unsqueeze(axes);
  }

  private static Wire mean(Backward b, Wire x, Wire y, Wire dy) {
    return b.expand(dy.mul(b.fraction(y, x)), b.shape(x));
  }

  /** Elements that tie share the gradient evenly. */
  private static Wire extreme(Backward b, Wire x, Wire y, Wire dy) {
    Wire wins = b.equal(x, y);
    return b.onlyWhere(wins, dy.div(b.sumLike(b.castLike(wins, x), y)));
  }

  /** Each element gets the product of the others, found without dividing by zero. */
  private static Wire product(Backward b, Wire x, Wire y, Wire dy) {
    Wire zero = b.castLike(b.isZero(x), x);
    Wire nonZero = x.add(zero);
    Wire others = withAxesKept(b, b.again(nonZero)).div(nonZero);
    return b.onlyWhere(b.equal(b.sumLike(zero, y), zero), dy.mul(others));
  }

  /**
   * Each element gets the products that it is in, divided by itself. The first zero of a line gets
   * them with 1 in its place, and all products that a later element is in are 0.
   */
  private static Wire cumulativeProduct(Backward b, Wire x, Wire y, Wire dy) {
    Wire isZero = b.isZero(x);
    Wire zero = b.castLike(isZero, x);
    Wire count =
        zero.apply(
            "CumSum", Map.of("reverse", Attribute.of(b.attributes().getLong("reverse"))), b.x(1));
    Wire first = isZero.apply("And", b.equal(count, zero));
    Wire without = b.again(x.add(b.castLike(first, x)));
    return b.where(first, sumsBack(b, dy.mul(without)), sumsBack(b, dy.mul(y))).div(x.add(zero));
  }

  /** Gives each element the sum of the terms whose running total it is in. */
  private static Wire sumsBack(Backward b, Wire terms) {
    return terms.apply(
        "CumSum",
        Map.of(
            "exclusive", Attribute.of(b.attributes().getLong("exclusive")),
            "reverse", Attribute.of(1 - b.attributes().getLong("reverse"))),
        b.x(1));
  }

  private static Wire topK(Backward b, Wire x, Wire y, Wire dy) {
    Map<String, Attribute> axis = Map.of("axis", Attribute.of(b.attributes().getLong("axis")));
    return b.scatterAdd(dy, b.positions(x).apply(b.since(11, "GatherElements"), axis, b.y(1)), x);
  }
}
