package ai.rondo.internal.trainer;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.autodiff.Autodiff;
import ai.rondo.internal.compile.Normalizer;
import ai.rondo.internal.graph.Graphs;
import java.util.List;
import java.util.Set;

/** Checks the values that losses are taken of. */
public final class TrainedValues {
  /** The operators that turn scores into the number of a class. */
  private static final Set<String> DECIDING = Set.of("ArgMax", "ArgMin", "TopK");

  private TrainedValues() {}

  /** Refuses a value that the model lacks, or that holds no floating-point numbers. */
  public static void check(Model model, List<String> values) {
    for (String value : values) {
      if (!Graphs.definitions(model.graph()).contains(value)) {
        throw new InvalidDataException(
            "the model has no value \"%s\" to train on; its outputs are %s"
                .formatted(value, model.graph().outputs()));
      }
      if (Autodiff.declaredType(model.graph(), value) instanceof ValueType.OfTensor tensor
          && !tensor.elementType().isFloatingPoint()) {
        throw new InvalidDataException(
            "\"%s\" is %s, which has no gradient; train on %s, using TrainingOptions.withOutput"
                .formatted(value, tensor, suggestion(Normalizer.normalize(model).graph(), value)));
      }
    }
  }

  /** Names the scores that a value is decided from, or else a floating-point output. */
  private static String suggestion(Graph graph, String value) {
    List<Node> nodes = Graphs.computing(graph, List.of(value)).nodes();
    for (int i = nodes.size() - 1; i >= 0; i--) {
      if (DECIDING.contains(nodes.get(i).operator())) {
        return "\"" + nodes.get(i).input(0) + "\", the scores that it is picked from";
      }
    }
    for (ValueInfo output : graph.outputs()) {
      if (output.type() instanceof ValueType.OfTensor type
          && type.elementType().isFloatingPoint()) {
        return "the output \"" + output.name() + "\"";
      }
    }
    return "a floating-point value that it is computed from";
  }
}
