package ai.rondo.internal.autodiff.rules;

import ai.rondo.graph.Wire;
import java.util.Map;

/** The gradient of an operator with one differentiable input, x, and one output, y. */
@FunctionalInterface
interface Unary {
  Wire dx(Backward b, Wire x, Wire y, Wire dy);

  static void add(Map<String, Rule> rules, String operator, Unary unary) {
    rules.put(operator, b -> b.give(0, () -> unary.dx(b, b.x(0), b.y(0), b.dy(0))));
  }
}
