package ai.rondo.internal.axes;

import ai.rondo.graph.Model;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where the batch lies in a model whose rows are independent: joining the inputs of several runs
 * along these axes gives their outputs, joined.
 *
 * @param inputs the batch axis of each input that has one; the others must be equal in all the runs
 * @param outputs the batch axis of each output that has one; the others are equal for all the runs
 */
public record Rows(Map<String, Integer> inputs, Map<String, Integer> outputs) {
  /**
   * Looks for a batch axis among the open axes of the inputs.
   *
   * @param model a normalized model, best folded
   * @param sample the inputs of one run. The answer holds for inputs of the same shapes, but for
   *     the batch size, and with the same values in those that have no batch axis.
   * @param required the inputs that must have a batch axis, such as a stream's states
   * @return null if no axis can be shown to keep rows apart
   */
  public static @Nullable Rows find(
      Model model, Environment environment, Map<String, Tensor> sample, Set<String> required) {
    for (Map<String, Integer> choice : OpenAxes.choices(Inputs.required(model.graph()), sample)) {
      long sizes =
          choice.entrySet().stream()
              .map(
                  axis ->
                      Objects.requireNonNull(sample.get(axis.getKey())).shape()[axis.getValue()])
              .distinct()
              .count();
      Rows rows =
          sizes == 1 && choice.keySet().containsAll(required)
              ? check(model, environment, sample, choice)
              : null;
      if (rows != null) {
        return rows;
      }
    }
    return null;
  }

  private static @Nullable Rows check(
      Model model,
      Environment environment,
      Map<String, Tensor> sample,
      Map<String, Integer> inputs) {
    Size batch = Size.unknown();
    Map<String, List<Size>> shapes = new HashMap<>();
    Map<String, Role> roles = new HashMap<>();
    Map<String, Tensor> shared = new HashMap<>(sample);
    inputs.forEach(
        (name, axis) -> {
          List<Size> shape =
              new ArrayList<>(Elements.sizes(Objects.requireNonNull(shared.remove(name))));
          shape.set(axis, batch);
          shapes.put(name, shape);
          roles.put(name, Role.Frames.at(Place.of(axis)));
        });
    Axes axes = new Axes(model, environment, shapes, shared);
    Trace trace;
    try {
      trace = new Trace(axes, batch, roles, new Spread());
    } catch (Trace.Mixing e) {
      return null;
    }
    Map<String, Integer> outputs = new HashMap<>();
    for (String name : Graphs.names(model.graph().outputs())) {
      Role role = trace.role(axes.term(name));
      if (role instanceof Role.Frames rows && rows.isAligned() && rows.place().outer().is(1)) {
        outputs.put(name, rows.place().axis());
      } else if (role != Role.Plain.CONSTANT) {
        return null;
      }
    }
    return trace.doubt() == null && trace.carries().isEmpty() ? new Rows(inputs, outputs) : null;
  }
}
