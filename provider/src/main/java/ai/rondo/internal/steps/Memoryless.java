package ai.rondo.internal.steps;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Axes;
import ai.rondo.internal.axes.Place;
import ai.rondo.internal.axes.Role;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Spread;
import ai.rondo.internal.axes.Trace;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.load.LoadedModel;
import ai.rondo.internal.ports.Port;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.stream.UnpairedCells;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  static boolean is(LoadedModel model, Ports ports) {
    Graph graph = model.pipeline().source().graph();
    List<Port> inputs = ports.inputs().stream().map(ports::of).toList();
    return inputs.stream().allMatch(Memoryless::takesOneFrame)
        && Graphs.allNodes(graph).stream().noneMatch(Memoryless::mayReachBack)
        && !UnpairedCells.repeatsWeights(graph)
        && !cutsIntoSteps(graph)
        && UnpairedCells.find(model) == null
        && keepsRowsApart(model, inputs);
  }

  /**
   * An open axis without a name is only taken for a batch. It may as well be time, along which the
   * model attends or averages, so its rows must be shown not to meet.
   */
  private static boolean keepsRowsApart(LoadedModel model, List<Port> inputs) {
    Size rows = Size.unknown();
    Map<String, List<Size>> shapes = Axes.declaredShapes(model.folded());
    Map<String, Role> roles = new HashMap<>();
    for (Port input : inputs) {
      if (input.isOpenBatch(input.batchAxis()) && !input.namesBatch()) {
        List<Size> shape = new ArrayList<>(Objects.requireNonNull(shapes.get(input.name())));
        shape.set(input.batchAxis(), rows);
        shapes.put(input.name(), shape);
        roles.put(input.name(), new Role.Frames(Place.of(input.batchAxis()), 0, 0, false));
      }
    }
    if (roles.isEmpty()) {
      return true;
    }
    Axes axes = new Axes(model.folded(), model.environment(), shapes, true);
    try {
      Trace trace = new Trace(axes, rows, roles, new Spread());
      return trace.doubt() == null && trace.isSteady() && trace.carries().isEmpty();
    } catch (Trace.Mixing e) {
      return false;
    }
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

  /** An unrolled cell that has no products of its own still cuts a value into its steps. */
  private static boolean cutsIntoSteps(Graph graph) {
    Set<String> shapes = new HashSet<>();
    Map<String, Integer> pieces = new HashMap<>();
    for (Node node : Graphs.allNodes(graph)) {
      String operator = node.opType();
      if (operator.equals("Shape")) {
        shapes.addAll(node.outputs());
      } else if (operator.matches("Slice|Gather|Split")
          && !shapes.contains(node.input(0))
          && pieces.merge(node.input(0), node.outputs().size(), Integer::sum) >= STEPS) {
        return true;
      }
    }
    return false;
  }
}
