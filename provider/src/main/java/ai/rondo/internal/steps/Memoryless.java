package ai.rondo.internal.steps;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Recognises a model that has nothing to stream: it takes one frame of a fixed size, and has
 * nothing that could reach into the frame before.
 */
final class Memoryless {
  /** Two pieces may be a real and an imaginary part, but this many may be steps in time. */
  private static final int STEPS = 3;

  private Memoryless() {}

  static boolean is(Model model, Ports ports) {
    return ports.inputs().stream().map(ports::of).allMatch(Memoryless::takesOneFrame)
        && Graphs.allNodes(model.graph()).stream().noneMatch(Memoryless::mayReachBack)
        && !mayBeUnrolled(model.graph());
  }

  private static boolean takesOneFrame(Port input) {
    List<Dimension> shape = Inputs.declaredShape(input.declared());
    return shape != null
        && IntStream.range(0, shape.size())
            .allMatch(
                axis -> shape.get(axis).isFixed() || (shape.size() > 1 && input.isOpenBatch(axis)));
  }

  private static boolean mayReachBack(Node node) {
    return Recurrence.hasStates(node)
        || node.opType().matches(".*(Conv|Pool|Pad|Cum|STFT|Attention|Loop|Scan).*");
  }

  /** An unrolled cell uses its weights again in each step, or cuts a value into its steps. */
  private static boolean mayBeUnrolled(Graph graph) {
    Set<String> weights = new HashSet<>();
    Set<String> shapes = new HashSet<>();
    Map<String, Integer> pieces = new HashMap<>();
    for (Node node : Graphs.allNodes(graph)) {
      String operator = node.opType();
      if (operator.equals("Shape")) {
        shapes.addAll(node.outputs());
      } else if (operator.matches("MatMul|Gemm") && !weights.add(node.input(1))) {
        return true;
      } else if (operator.matches("Slice|Gather|Split")
          && !shapes.contains(node.input(0))
          && pieces.merge(node.input(0), node.outputs().size(), Integer::sum) >= STEPS) {
        return true;
      }
    }
    return false;
  }
}
