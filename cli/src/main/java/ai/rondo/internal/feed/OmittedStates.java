package ai.rondo.internal.feed;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Zeros for the initial states that a model takes as inputs, and that the user left out. */
public final class OmittedStates {
  private final Map<String, List<Node>> readers = new HashMap<>();
  private final Map<String, Integer> symbols = new HashMap<>();

  private OmittedStates(Graph graph, Map<String, Value> given) {
    for (Node node : Graphs.allNodes(graph)) {
      node.inputs()
          .forEach(name -> readers.computeIfAbsent(name, key -> new ArrayList<>()).add(node));
    }
    for (ValueInfo input : graph.inputs()) {
      if (given.get(input.name()) instanceof Tensor tensor) {
        List<Dimension> declared = Inputs.declaredAxes(input);
        for (int axis = 0; axis < Math.min(declared.size(), tensor.shape().length); axis++) {
          symbols.putIfAbsent(declared.get(axis).symbol(), tensor.shape()[axis]);
        }
      }
    }
    symbols.remove("");
  }

  /**
   * Returns zeros for each missing input that only starts recurrent nodes. An open dimension takes
   * the size that its symbol has in the given inputs, and is otherwise 1.
   */
  public static Map<String, Tensor> zeros(Graph graph, Map<String, Value> given) {
    OmittedStates states = new OmittedStates(graph, given);
    Map<String, Tensor> zeros = new LinkedHashMap<>();
    for (ValueInfo input : Inputs.required(graph)) {
      if (!given.containsKey(input.name())
          && !input.isOptional()
          && input.type() instanceof ValueType.OfTensor type
          && !Inputs.declaredAxes(input).isEmpty()
          && states.isInitialState(input.name())) {
        int[] shape = Inputs.declaredAxes(input).stream().mapToInt(states::size).toArray();
        zeros.put(input.name(), Tensor.zeros(type.elementType(), shape));
      }
    }
    return zeros;
  }

  /** Follows an input through the nodes that only rearrange it. */
  private boolean isInitialState(String input) {
    Set<String> seen = new HashSet<>(Set.of(input));
    Deque<String> open = new ArrayDeque<>(seen);
    boolean starts = false;
    while (!open.isEmpty()) {
      String value = open.pop();
      for (Node node : readers.getOrDefault(value, List.of())) {
        int position = node.inputs().indexOf(value);
        if (Recurrence.hasStates(node)
            && position >= Recurrence.initialInput(node, 0)
            && position < Recurrence.initialInput(node, Recurrence.states(node).size())) {
          starts = true;
        } else if (position == 0 && Description.of(node).rearranges()) {
          node.outputs().stream()
              .filter(name -> !name.isEmpty() && seen.add(name))
              .forEach(open::push);
        } else if (!Nodes.readsShapeOnly(node)) {
          return false;
        }
      }
    }
    return starts;
  }

  private int size(Dimension declared) {
    return declared.isFixed()
        ? Shapes.dimension(declared.size())
        : symbols.getOrDefault(declared.symbol(), 1);
  }
}
