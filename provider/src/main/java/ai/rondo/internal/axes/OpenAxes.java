package ai.rondo.internal.axes;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Lists the ways in which one axis, such as the batch, could lie in a model's inputs. */
public final class OpenAxes {
  private static final int MOST_CHOICES = 64;

  private OpenAxes() {}

  /**
   * Returns choices of at most one open axis for each input, those that leave out inputs last. An
   * input that declares no shape is open along every axis of its sample.
   */
  public static List<Map<String, Integer>> choices(
      List<ValueInfo> inputs, Map<String, Tensor> sample) {
    List<Map<String, Integer>> choices = List.of(Map.of());
    for (ValueInfo input : inputs) {
      List<Dimension> declared = Inputs.declaredShape(input);
      int rank = Objects.requireNonNull(sample.get(input.name())).shape().length;
      List<Map<String, Integer>> longer = new ArrayList<>();
      for (int axis = 0; axis < rank; axis++) {
        if (declared == null || declared.size() != rank || !declared.get(axis).isFixed()) {
          for (Map<String, Integer> choice : choices) {
            Map<String, Integer> extended = new HashMap<>(choice);
            extended.put(input.name(), axis);
            longer.add(extended);
          }
        }
      }
      longer.addAll(choices);
      longer.sort(Comparator.comparingInt(choice -> -choice.size()));
      choices = longer.subList(0, Math.min(longer.size(), MOST_CHOICES));
    }
    return choices;
  }
}
