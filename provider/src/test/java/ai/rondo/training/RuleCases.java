package ai.rondo.training;

import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schemas;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Small graphs that between them reach every gradient rule, and each of its modes. */
final class RuleCases {
  /** A graph, and the opsets at which it can be written. */
  record Case(String name, int firstOpset, int lastOpset, Function<Sketch, List<Wire>> outputs) {}

  private final List<Case> cases = new ArrayList<>();

  private RuleCases() {}

  static List<Case> all() {
    RuleCases table = new RuleCases();
    ArithmeticCases.addTo(table);
    MovementCases.addTo(table);
    LayerCases.addTo(table);
    LoopCases.addTo(table);
    SignalCases.addTo(table);
    return table.cases;
  }

  void add(String name, int firstOpset, Function<Sketch, Wire> output) {
    add(name, firstOpset, Schemas.MAX_OPSET, output);
  }

  void add(String name, int firstOpset, int lastOpset, Function<Sketch, Wire> output) {
    cases.add(new Case(name, firstOpset, lastOpset, output.andThen(List::of)));
  }

  void many(String name, int firstOpset, Function<Sketch, List<Wire>> outputs) {
    cases.add(new Case(name, firstOpset, Schemas.MAX_OPSET, outputs));
  }
}
