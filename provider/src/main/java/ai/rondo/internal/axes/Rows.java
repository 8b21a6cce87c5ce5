package ai.rondo.internal.axes;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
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
  /** The most elements of an input without a batch axis whose values the analysis may assume. */
  private static final int MOST_ASSUMED = 64;

  /**
   * What a search found.
   *
   * @param rows null if no axis can be shown to keep rows apart
   * @param assumed the inputs without a batch axis on whose values the answer rests
   * @param obstacle without rows, the node that stopped the axis which got furthest, if one did
   */
  public record Search(@Nullable Rows rows, Set<String> assumed, @Nullable Node obstacle) {
    private static Search stoppedBy(@Nullable Node obstacle) {
      return new Search(null, Set.of(), obstacle);
    }
  }

  /**
   * Looks for a batch axis among the open axes of the inputs.
   *
   * @param model a normalized model, best folded
   * @param sample the inputs of one run. The answer holds for inputs of the same shapes, but for
   *     the batch size.
   * @param required the inputs that must have a batch axis, such as a stream's states
   */
  public static Search search(
      Model model, Environment environment, Map<String, Tensor> sample, Set<String> required) {
    List<Node> nodes = model.graph().nodes();
    Search furthest = Search.stoppedBy(null);
    List<ValueInfo> filled = new ArrayList<>(Inputs.required(model.graph()));
    filled.removeIf(input -> Objects.requireNonNull(sample.get(input.name())).size() == 0);
    for (Map<String, Integer> choice : OpenAxes.choices(filled, sample)) {
      if (!choice.keySet().containsAll(required) || !haveOneSize(choice, sample)) {
        continue;
      }
      Map<String, Tensor> small = new HashMap<>(sample);
      small.keySet().removeAll(choice.keySet());
      small.values().removeIf(value -> value.size() > MOST_ASSUMED);
      Search found = check(model, environment, sample, choice, Map.of());
      if (found.rows == null && !small.isEmpty()) {
        found = check(model, environment, sample, choice, small);
      }
      if (found.rows != null) {
        return found;
      }
      if (found.obstacle != null
          && (furthest.obstacle == null
              || nodes.indexOf(found.obstacle) > nodes.indexOf(furthest.obstacle))) {
        furthest = found;
      }
    }
    return furthest;
  }

  private static boolean haveOneSize(Map<String, Integer> axes, Map<String, Tensor> sample) {
    Set<Integer> sizes = new HashSet<>();
    axes.forEach((name, axis) -> sizes.add(Objects.requireNonNull(sample.get(name)).shape()[axis]));
    return sizes.size() == 1;
  }

  private static Search check(
      Model model,
      Environment environment,
      Map<String, Tensor> sample,
      Map<String, Integer> inputs,
      Map<String, Tensor> assumed) {
    Size batch = Size.positive();
    Map<String, List<Size>> shapes = new HashMap<>();
    Map<String, Role> roles = new HashMap<>();
    sample.forEach(
        (name, value) -> {
          List<Size> shape = new ArrayList<>(Elements.sizes(value));
          Integer axis = inputs.get(name);
          if (axis != null) {
            shape.set(axis, batch);
            roles.put(name, Role.Frames.at(Place.of(axis)));
          }
          shapes.put(name, shape);
        });
    Axes axes = new Axes(model, environment, shapes, assumed, false);
    Trace trace;
    try {
      trace = new Trace(axes, batch, roles, new Spread());
    } catch (Trace.Mixing e) {
      return Search.stoppedBy(e.node());
    }
    Term doubt = trace.carries().isEmpty() ? trace.doubt() : trace.carries().get(0).term();
    if (doubt != null) {
      return Search.stoppedBy(doubt.node);
    }
    Map<String, Integer> outputs = new HashMap<>();
    for (String name : Graphs.names(model.graph().outputs())) {
      Role role = trace.role(axes.term(name));
      if (role instanceof Role.Frames rows && rows.isAligned() && rows.place().outer().is(1)) {
        outputs.put(name, rows.place().axis());
      } else if (role != Role.Plain.CONSTANT) {
        return Search.stoppedBy(axes.term(name).node);
      }
    }
    return new Search(new Rows(inputs, outputs), Set.copyOf(assumed.keySet()), null);
  }
}
