package ai.rondo.internal.cases;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The states with which a model whose states were exposed computes what the original does. */
public final class StartingStates {

  private StartingStates() {}

  /**
   * Returns the inputs, and with them one for each that {@code exposed} has gained: zeros for as
   * many rows as its node sees, or an empty state where that selects the node's own.
   *
   * @param original the model before its states were exposed
   */
  public static Map<String, Value> add(Map<String, Value> inputs, Session original, Model exposed) {
    Map<String, Value> all = new LinkedHashMap<>(inputs);
    for (ValueInfo state : Inputs.required(exposed.graph())) {
      if (!inputs.containsKey(state.name()) && state.type() instanceof ValueType.OfTensor type) {
        int rows =
            exposed.graph().nodes().stream()
                .filter(
                    node -> Recurrence.isRecurrent(node) && node.inputs().contains(state.name()))
                .findFirst()
                .map(node -> rows(node, original, inputs))
                .orElse(0);
        int[] shape =
            Objects.requireNonNull(type.shape()).stream()
                .mapToInt(
                    dimension -> dimension.isFixed() ? Shapes.dimension(dimension.size()) : rows)
                .toArray();
        all.put(state.name(), Tensor.zeros(type.elementType(), shape));
      }
    }
    return all;
  }

  private static int rows(Node node, Session original, Map<String, Value> inputs) {
    String x = node.input(0);
    Value value = original.runValues(inputs, RunOptions.defaults().withOutputs(List.of(x))).get(x);
    return ((Tensor) Objects.requireNonNull(value)).shape()[1 - Recurrence.timeAxis(node)];
  }
}
