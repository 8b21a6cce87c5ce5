package ai.rondo.internal.stream;

import ai.rondo.graph.Node;
import ai.rondo.internal.axes.Rows;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where the batch lies in a program's inputs and outputs, for rows of one set of shapes. */
final class BatchAxes {
  /** The axis of an input that all rows of a batch share, or of an output that they do. */
  static final int NONE = -1;

  /** By input of the program: the type and shape that it has in one row, and its batch axis. */
  final ElementType[] types;

  final int[][] shapes;
  final int[] inputs;

  /** By output of the program: its batch axis. */
  final int[] outputs;

  /** By input: a value that the analysis had to assume, as when it chooses a branch. */
  private final @Nullable DenseTensor[] assumed;

  /** Why these rows cannot be stacked, if they can't. No value then has a batch axis. */
  final @Nullable String obstacle;

  /** Analyses the graph for rows like this one. */
  BatchAxes(Row row) {
    StreamPlan plan = row.plan;
    List<String> names = Graphs.names(plan.program.inputs());
    Map<String, Tensor> sample = new HashMap<>();
    types = new ElementType[names.size()];
    shapes = new int[names.size()][];
    for (int i = 0; i < names.size(); i++) {
      types[i] = row.argument(i).type();
      shapes[i] = row.argument(i).dims();
      sample.put(names.get(i), row.argument(i));
    }
    // An empty state, which starts a stream, is the same for all rows. So is one of a fixed shape.
    Set<String> states = new HashSet<>();
    for (int i = 0; i < plan.stateInputs.length; i++) {
      if (Inputs.isOpen(plan.state(i)) && row.argument(plan.stateInputs[i]).size() > 0) {
        states.add(plan.state(i).name());
      }
    }
    Rows.Search search = Rows.search(plan.graph, plan.model.environment(), sample, states);
    Rows rows = search.rows();
    obstacle = rows == null ? describe(search.obstacle()) : null;
    inputs = axes(names, rows == null ? Map.of() : rows.inputs());
    outputs = axes(Graphs.names(plan.program.outputs()), rows == null ? Map.of() : rows.outputs());
    assumed = new DenseTensor[inputs.length];
    for (String name : search.assumed()) {
      int input = names.indexOf(name);
      assumed[input] = StreamPlan.copyOf(row.argument(input));
    }
  }

  private static String describe(@Nullable Node obstacle) {
    return "no open axis of the inputs can be shown to hold independent rows"
        + (obstacle == null
            ? ", as when the batch size is fixed"
            : ": the batch size is fixed, or " + obstacle.label() + " may mix the rows");
  }

  private static int[] axes(List<String> names, Map<String, Integer> axes) {
    return names.stream().mapToInt(name -> axes.getOrDefault(name, NONE)).toArray();
  }

  /** Returns whether a row has the types, shapes and values that the analysis assumed. */
  boolean holdFor(Row row) {
    for (int i = 0; i < assumed.length; i++) {
      if (!StreamState.has(row.argument(i), types[i], shapes[i])
          || (assumed[i] != null && !row.argument(i).equals(assumed[i]))) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether two rows of the right shapes are equal in the inputs that a batch shares. */
  boolean canStack(Row a, Row b) {
    for (int i = 0; i < inputs.length; i++) {
      if (inputs[i] == NONE && !a.argument(i).equals(b.argument(i))) {
        return false;
      }
    }
    return true;
  }
}
