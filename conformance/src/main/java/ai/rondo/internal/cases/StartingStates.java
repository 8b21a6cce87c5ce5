package ai.rondo.internal.cases;

import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** The first states of a model whose states were exposed. */
public final class StartingStates {
  private StartingStates() {}

  /**
   * Returns a value for each input that {@code exposed} has gained: zeros of the shape that its
   * node needs for these inputs, or an empty state where that selects the node's own.
   *
   * @param original the model before its states were exposed
   */
  public static Map<String, Tensor> of(Map<String, Value> inputs, Session original, Model exposed) {
    GraphIndex index = new GraphIndex(exposed);
    Function<String, int[]> shapes =
        value ->
            ((Tensor)
                    Objects.requireNonNull(
                        original
                            .runValues(inputs, RunOptions.defaults().withOutputs(List.of(value)))
                            .get(value)))
                .shape();
    Map<String, Tensor> states = new LinkedHashMap<>();
    for (ValueInfo state : Inputs.required(exposed.graph())) {
      if (!inputs.containsKey(state.name())
          && state.type() instanceof ValueType.OfTensor type
          && type.shape() != null) {
        List<Dimension> declared = type.shape();
        int[] shape = openSizes(state.name(), index, shapes);
        Arrays.setAll(
            shape,
            axis ->
                declared.get(axis).isFixed()
                    ? Shapes.dimension(declared.get(axis).size())
                    : shape[axis]);
        states.put(state.name(), Tensor.zeros(type.elementType(), shape));
      }
    }
    return states;
  }

  /** Returns a shape that is right in the dimensions which a state leaves open. */
  private static int[] openSizes(String state, GraphIndex index, Function<String, int[]> shapes) {
    // Past frames are cut from themselves joined to the new frames, and their marks have their
    // shape.
    Node joined = index.producer(index.origin(state.replace("state_seen", "state_past") + "_out"));
    if (joined != null && joined.operator().equals("Concat")) {
      return shapes.apply(joined.input(1));
    }
    int[] shape = new int[3];
    for (Node node : index.graph().nodes()) {
      if (Recurrence.isRecurrent(node) && node.inputs().contains(state)) {
        Arrays.fill(shape, shapes.apply(node.input(0))[1 - Recurrence.timeAxis(node)]);
      }
    }
    return shape;
  }
}
