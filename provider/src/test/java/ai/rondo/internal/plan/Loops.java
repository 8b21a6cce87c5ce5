package ai.rondo.internal.plan;

import static ai.rondo.tensor.ElementType.BOOL;
import static ai.rondo.tensor.ElementType.INT64;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Builds the loops of this package's tests. */
final class Loops {
  /** Returns the next carried values and then the scan outputs. */
  interface Body {
    List<Wire> apply(GraphBuilder graph, Wire iteration, List<Wire> carried);
  }

  private Loops() {}

  /** Adds a Loop, and returns its final values and then its scan outputs. */
  static List<Wire> loop(GraphBuilder graph, Wire trips, List<Wire> initial, Body recipe) {
    GraphBuilder body = graph.subgraph("body");
    Wire iteration = body.input(ValueInfo.tensor(graph.freshName("i"), INT64));
    Wire go = body.input(ValueInfo.tensor(graph.freshName("go"), BOOL));
    body.output(go, ValueInfo.tensor(graph.freshName("goOn"), BOOL));
    List<Wire> carried =
        initial.stream().map(w -> body.input(ValueInfo.undeclared(graph.freshName("s")))).toList();
    List<Wire> results = recipe.apply(body, iteration, carried);
    results.forEach(result -> body.output(result, ValueInfo.undeclared(graph.freshName("next"))));
    List<Wire> operands = new ArrayList<>(List.of(trips, graph.wire("")));
    operands.addAll(initial);
    return graph.op("Loop", Map.of("body", Attribute.of(body.build())), results.size(), operands);
  }

  /** Returns the model whose outputs are these wires, as y0, y1 and so on. */
  static Model model(GraphBuilder graph, List<Wire> outputs) {
    for (int i = 0; i < outputs.size(); i++) {
      graph.output(outputs.get(i), ValueInfo.undeclared("y" + i));
    }
    return graph.buildModel();
  }

  static Wire input(GraphBuilder graph, String name) {
    return graph.input(ValueInfo.undeclared(name));
  }

  static Wire concat(int axis, Wire first, Wire... others) {
    return first.apply("Concat", Map.of("axis", Attribute.of(axis)), others);
  }

  static Tensor count(long n) {
    return Tensor.of(new long[] {n});
  }
}
